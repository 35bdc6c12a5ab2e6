#pragma once

#include "collectives/base/units.hpp"

namespace collbench {

// One message on a timeline, predicted or measured: from the start of its send until its receive
// is done, counted from the start of the call.
struct Message {
  Rank from = 0;
  Rank to = 0;
  Bytes size = 0;
  Time start{};
  Time end{};
};

}  // namespace collbench

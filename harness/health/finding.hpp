#pragma once

#include <string>
#include <vector>

#include "collectives/base/units.hpp"

namespace collbench {

enum class Fault { wrong_data, cpu, latency, link, uplink, loss };

// Something that is worse than similar ones, or than on a good day.
struct Finding {
  Fault what = Fault::link;
  // Ascending: those of the node or the rack, or single ranks.
  std::vector<Rank> ranks;
  double measured = 0;
  double expected = 0;
  std::string unit;
  // Words that go between the host's name and the figure, as in "receives at".
  std::string predicate;
  bool is_against_good_day = false;
};

using Findings = std::vector<Finding>;

}  // namespace collbench

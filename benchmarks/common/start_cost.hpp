#pragma once

#include "collectives/base/units.hpp"

namespace collbench {

// What the Session's ForcingSession added to this rank's start.
Time time_to_open_forcing();

}  // namespace collbench

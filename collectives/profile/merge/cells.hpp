#pragma once

#include "collectives/profile/merge/merged_launch.hpp"

namespace collbench {

// All of the profile but `program` and `min_wall`. Totals are exact for a series. What only its
// sample tells, such as the waiting, is scaled up to them.
Profile profile_of(const MergedLaunch& launch);

}  // namespace collbench

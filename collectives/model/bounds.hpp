#pragma once

#include "collectives/model/platform/platform.hpp"
#include "collectives/schedule/problem.hpp"

namespace collbench {

// No schedule for the problem is faster than this on links without a burst allowance: the larger
// of what the links and what the messages' overheads and latencies demand.
// A problem with traffic must hold all counts.
Time lower_bound(const Problem& problem, const Platform& platform);

}  // namespace collbench

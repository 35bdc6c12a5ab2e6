#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectives/schedule/problem.hpp"

namespace collbench {

// Proves, without MPI, that one schedule a rank solves the problem: the right data arrives, no
// two steps race, and nothing deadlocks even if every send is synchronous. Returns nothing if so,
// else one sentence on the first fault. The cost follows the steps, not the bytes.
// The problem's traffic must hold all counts.
std::optional<std::string> find_fault(const Problem& problem,
                                      const std::vector<Schedule>& schedules);

}  // namespace collbench

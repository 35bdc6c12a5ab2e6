#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collectives/schedule/problem.hpp"

namespace collbench {

// Proves, without MPI, that one schedule a rank solves the problem: the right data arrives, no
// two steps race, and nothing deadlocks even if every send is synchronous. Returns nothing if so,
// else one sentence on the first fault. The problem's traffic must hold all counts.
//
// The cost follows the pieces of data that it traces, not their bytes: an allgather has P^2 in
// however few steps. It throws Unsupported rather than trace more than `max_pieces`.
std::optional<std::string> find_fault(const Problem& problem,
                                      const std::vector<Schedule>& schedules,
                                      std::size_t max_pieces = SIZE_MAX);

}  // namespace collbench

#pragma once

#include "benchmarks/tune/tuned_cell.hpp"

namespace collbench {

// Halfway on a logarithmic scale, as a round number above `low` and at most `high`.
Bytes midway(Bytes low, Bytes high);

// The size from which the upper cell's winner is faster than the lower one's, taking time to be
// linear in bytes between the sizes at which both were measured. `between` may add such a size.
Bytes crossing(const TunedCell& lower, const TunedCell& upper,
               const std::optional<TunedCell>& between);

// How far rules reach past the tuned sizes: a factor of 2, and all the way from a size at which
// only latency, or only rate, counts.
Bytes reach_down(Bytes smallest);
std::optional<Bytes> reach_up(Bytes largest);

// One for each range of sizes with the same winners.
std::vector<Rule> rules_of(const Series& series);

}  // namespace collbench

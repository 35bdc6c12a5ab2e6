#pragma once

#include "collectives/runtime/variant.hpp"

namespace collbench {

// Shared memory within each node, under a speed-aware schedule among one leader a node.
// Cost: the leaders' schedule, plus a `shared` call before it, after it, or both.
// Throws Unsupported unless there are several nodes, and several ranks on one of them.
Prepared prepare_two_level(const Problem& problem, const RunContext& context,
                           const Parameters& parameters);

}  // namespace collbench

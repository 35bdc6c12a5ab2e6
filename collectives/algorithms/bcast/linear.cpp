#include "collectives/algorithms/bcast/planners.hpp"

namespace collbench {

// The root posts a send to every other rank at once.
//
// Cost: (P - 1)(alpha + m beta).
// Limits: the root's link carries every copy.
Plan linear_bcast(const Request& /*request*/) {
  return {[](Builder& builder) {
    const Problem& problem = builder.problem();
    if (problem.bytes == 0) {
      return;
    }
    if (builder.rank() != problem.root) {
      builder.receive(problem.root, builder.output());
      return;
    }
    for (int distance = 1; distance < problem.ranks; ++distance) {
      builder.send((problem.root + distance) % problem.ranks, builder.output());
    }
  }};
}

}  // namespace collbench

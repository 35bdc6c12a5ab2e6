#include "collectives/algorithms/reduce_scatter/planners.hpp"

namespace collbench {

// A block starts at the rank after its owner, and each rank adds its part as it passes.
//
//   block 0 of 4 ranks:   1 -> 2 -> 3 -> 0
//
// Cost: (P - 1)(alpha + m beta + m gamma).
// Limits: the operation must be commutative, and the slowest link sets the pace.
Plan ring_reduce_scatter(const Request& request) {
  require_commutative(request.problem, "each block starts at another rank");
  return {[largest = request.problem.largest_share()](Builder& builder) {
    const Problem& problem = builder.problem();
    const Rank rank = builder.rank();
    const auto behind = [&](int distance) {
      return (rank - distance + problem.ranks) % problem.ranks;
    };
    const std::array slots{builder.scratch(largest), builder.scratch(largest)};
    Range partial = problem.sent_block(rank, behind(1));
    for (int distance = 2; distance <= problem.ranks; ++distance) {
      if (partial.size > 0) {
        builder.send((rank + 1) % problem.ranks, partial);
      }
      const Range own = problem.sent_block(rank, behind(distance));
      partial =
          distance == problem.ranks ? builder.output() : slots[distance % 2].slice(0, own.size);
      if (partial.size > 0) {
        builder.receive(behind(1), partial);
        builder.combine(own, partial);
      }
    }
    if (problem.ranks == 1) {
      builder.copy(builder.input(), builder.output());
    }
  }};
}

}  // namespace collbench

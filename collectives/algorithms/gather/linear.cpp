#include "collectives/algorithms/gather/planners.hpp"

namespace collbench {

// Every rank sends its block straight to the root, which posts all receives at once.
//
// Cost: (P - 1)(alpha + m beta).
// Limits: all blocks reach the root's switch port together, and can overflow its queue.
Plan linear_gather(const Request& /*request*/) {
  return {[](Builder& builder) {
    const Problem& problem = builder.problem();
    if (builder.rank() != problem.root) {
      if (builder.input().size > 0) {
        builder.send(problem.root, builder.input());
      }
      return;
    }
    for (Rank sender = 0; sender < problem.ranks; ++sender) {
      if (const Range block = problem.gathered_block(sender);
          sender != problem.root && block.size > 0) {
        builder.receive(sender, block);
      }
    }
    builder.copy(builder.input(), problem.gathered_block(problem.root));
  }};
}

}  // namespace collbench

#include "collectives/algorithms/gather/planners.hpp"

namespace collbench {

// The root invites `window` senders at a time, each with a token. Merely posting the receives
// late would hold nobody back: MPI sends short messages without waiting for them.
//
// Cost: at most (P - 1)(2 alpha + m beta); a wider window hides the tokens behind the blocks.
// Limits: senders are invited in rank order, so a late one keeps its place in the window.
Plan windowed_gather(const Request& request) {
  return {[width = *request.parameters.window](Builder& builder) {
    const Problem& problem = builder.problem();
    if (builder.rank() != problem.root) {
      if (builder.input().size > 0) {
        builder.send(problem.root, builder.input(), {builder.receive_token(problem.root)});
      }
      return;
    }
    Window window{width};
    for (Rank sender = 0; sender < problem.ranks; ++sender) {
      if (const Range block = problem.gathered_block(sender);
          sender != problem.root && block.size > 0) {
        const StepId turn = window.oldest();
        window.add(builder.receive(sender, block, {turn}));
        builder.send_token(sender, {turn});
      }
    }
    builder.copy(builder.input(), problem.gathered_block(problem.root));
  }};
}

}  // namespace collbench

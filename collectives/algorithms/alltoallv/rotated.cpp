#include "collectives/algorithms/alltoallv/planners.hpp"

namespace collbench {
namespace {

// A rank sends to the ranks after it and receives from those before it, nearest first. No window
// can deadlock: of all messages left, one of least distance is first in line at both its ends.
Plan rotate(std::int64_t width) {
  return {[width](Builder& builder) {
    const Problem& problem = builder.problem();
    const Rank rank = builder.rank();
    Window receives{width};
    for (int distance = 1; distance < problem.ranks; ++distance) {
      const Rank from = (rank - distance + problem.ranks) % problem.ranks;
      if (const Range block = problem.received_block(from, rank); block.size > 0) {
        receives.add(builder.receive(from, block, {receives.oldest()}));
      }
    }
    Window sends{width};
    for (int distance = 1; distance < problem.ranks; ++distance) {
      const Rank to = (rank + distance) % problem.ranks;
      if (const Range block = problem.sent_block(rank, to); block.size > 0) {
        sends.add(builder.send(to, block, {sends.oldest()}));
      }
    }
    builder.copy(problem.sent_block(rank, rank), problem.received_block(rank, rank));
  }};
}

}  // namespace

// Everything is posted at once, and each rank starts with another peer.
//
// Cost: (P - 1)(alpha + m beta) for equal blocks.
// Limits: nothing holds a sender back, so unequal blocks can overflow a switch port.
Plan rotated_alltoallv(const Request& request) {
  return rotate(request.problem.ranks);
}

// The same order, with `window` sends and `window` receives in flight.
//
// Cost: (P - 1)(alpha + m beta) for equal blocks.
// Limits: a send under the eager limit ends without its receiver, so the window does not hold it.
Plan windowed_alltoallv(const Request& request) {
  return rotate(*request.parameters.window);
}

}  // namespace collbench

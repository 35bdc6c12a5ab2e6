#include "collectives/algorithms/alltoallv/planners.hpp"

namespace collbench {

// In round d a rank sends to the rank d after it and receives from the rank d before it, and it
// finishes both before the next round. Empty blocks are left out.
//
// Cost: (P - 1)(alpha + m beta) for equal blocks.
// Limits: a rank's round lasts as long as its larger block, so unequal blocks leave links idle.
Plan pairwise_alltoallv(const Request& /*request*/) {
  return {[](Builder& builder) {
    const Problem& problem = builder.problem();
    const Rank rank = builder.rank();
    Builder::After last_round;
    for (int distance = 1; distance < problem.ranks; ++distance) {
      const Rank from = (rank - distance + problem.ranks) % problem.ranks;
      const Rank to = (rank + distance) % problem.ranks;
      Builder::After round;
      if (const Range block = problem.received_block(from, rank); block.size > 0) {
        round.push_back(builder.receive(from, block, last_round));
      }
      if (const Range block = problem.sent_block(rank, to); block.size > 0) {
        round.push_back(builder.send(to, block, last_round));
      }
      if (!round.empty()) {
        last_round = round;
      }
    }
    builder.copy(problem.sent_block(rank, rank), problem.received_block(rank, rank));
  }};
}

}  // namespace collbench

#include "collectives/algorithms/barrier/planners.hpp"

namespace collbench {

// In round k a rank signals the rank 2^k after it and hears from the one 2^k before it. It then
// knows that the 2^(k+1) ranks up to itself have entered.
//
// Cost: log P alpha, for any P.
// Limits: it takes P log P messages in all, where a tree takes 2 (P - 1).
Plan dissemination_barrier(const Request& /*request*/) {
  return {[](Builder& builder) {
    const int ranks = builder.problem().ranks;
    const Rank rank = builder.rank();
    Builder::After round;
    for (int distance = 1; distance < ranks; distance *= 2) {
      round = {builder.receive_token((rank - distance + ranks) % ranks, round),
               builder.send_token((rank + distance) % ranks, round)};
    }
  }};
}

}  // namespace collbench

#include "collectives/algorithms/reduce_scatter/planners.hpp"

namespace collbench {

// In round d a rank sends the rank d after it its block, and receives from the rank d before it.
// The ranks before it therefore arrive nearest first, and then those after it from the last down.
// Each group is combined as it arrives, which keeps rank order:
//
//   rank 2 of 5:   0 (1 (2))   and   3 (4)
//
// Cost: (P - 1)(alpha + m beta + m gamma).
// Limits: nothing is combined on the way, so a rack's uplink carries a block for every pair.
Plan pairwise_reduce_scatter(const Request& /*request*/) {
  return {[](Builder& builder) {
    const Problem& problem = builder.problem();
    const int ranks = problem.ranks;
    const Rank rank = builder.rank();
    const Range output = builder.output();
    const Range up_to_self = rank == ranks - 1 ? output : builder.scratch(output.size);
    const std::array arrivals{builder.scratch(output.size), builder.scratch(output.size)};
    builder.copy(problem.sent_block(rank, rank), up_to_self);
    StepId received = no_step;
    StepId sent = no_step;
    for (int distance = 1; distance < ranks; ++distance) {
      const Rank from = (rank - distance + ranks) % ranks;
      const Rank to = (rank + distance) % ranks;
      const Builder::After last_round{received, sent};
      if (const Range block = problem.sent_block(rank, to); block.size > 0) {
        sent = builder.send(to, block, last_round);
      }
      if (output.size > 0) {
        const Range arrival = from == ranks - 1 ? output : arrivals[distance % 2];
        received = builder.receive(from, arrival, last_round);
        if (arrival != output) {
          builder.combine(arrival, from < rank ? up_to_self : output);
        }
      }
    }
    if (up_to_self != output) {
      builder.combine(up_to_self, output);
    }
  }};
}

}  // namespace collbench

#include "collectives/algorithms/scan/planners.hpp"

namespace collbench {

// After the round at distance d, a rank holds the reduction of the 2d ranks that end with itself.
//
//   d = 1:  0 -> 1 -> 2 -> 3
//   d = 2:  0 ------> 2,  1 ------> 3
//
// Cost: ceil(log2 P) (alpha + m beta + m gamma). Any rank count. Keeps rank order.
Plan recursive_doubling_scan(const Request& /*request*/) {
  return {[](Builder& builder) {
    const Problem& problem = builder.problem();
    const Rank rank = builder.rank();
    const Range before = builder.scratch(rank > 0 ? problem.bytes : 0);
    builder.copy(builder.input(), builder.output());
    for (int distance = 1; distance < problem.ranks && problem.bytes > 0; distance *= 2) {
      if (rank + distance < problem.ranks) {
        builder.send(rank + distance, distance == 1 ? builder.input() : builder.output());
      }
      if (rank >= distance) {
        builder.receive(rank - distance, before);
        builder.combine(before, builder.output());
      }
    }
  }};
}

}  // namespace collbench

#include "collectives/algorithms/scan/planners.hpp"

namespace collbench {

// After the round at distance d, a rank holds the reduction of the 2d ranks that end with itself.
// An exscan also keeps that without its own part, which takes a second combine.
//
//   d = 1:  0 -> 1 -> 2 -> 3
//   d = 2:  0 ------> 2,  1 ------> 3
//
// Cost: ceil(log2 P) (alpha + m beta + m gamma). Any rank count. Keeps rank order.
Plan recursive_doubling_scan(const Request& /*request*/) {
  return {[](Builder& builder) {
    const Problem& problem = builder.problem();
    const Rank rank = builder.rank();
    const bool is_inclusive = problem.sources_of(rank).contains(rank);
    const Range arrival = builder.scratch(rank > 0 ? problem.bytes : 0);
    const Range up_to_self = is_inclusive ? builder.output() : builder.scratch(problem.bytes);
    builder.copy(builder.input(), up_to_self);
    for (int distance = 1; distance < problem.ranks && problem.bytes > 0; distance *= 2) {
      if (rank + distance < problem.ranks) {
        builder.send(rank + distance, distance == 1 ? builder.input() : up_to_self);
      }
      if (rank < distance) {
        continue;
      }
      const Range before = is_inclusive || distance > 1 ? arrival : builder.output();
      builder.receive(rank - distance, before);
      if (is_inclusive || rank + 2 * distance < problem.ranks) {
        builder.combine(before, up_to_self);
      }
      if (!is_inclusive && distance > 1) {
        builder.combine(before, builder.output());
      }
    }
  }};
}

}  // namespace collbench

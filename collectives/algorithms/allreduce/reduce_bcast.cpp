#include "collectives/algorithms/allreduce/planners.hpp"
#include "collectives/algorithms/flows/flows.hpp"
#include "collectives/algorithms/trees/regular.hpp"

namespace collbench {

// Up a binomial tree to rank 0 and down again. A segment starts down as soon as it is complete.
//
// Cost: log P (2 alpha + 2 m beta + m gamma), without segments.
// Limits: rank 0's link carries the vector log P times each way, with or without segments.
Plan reduce_bcast_allreduce(const Request& request) {
  const Tree tree = knomial_tree(request.problem.ranks, /*root=*/0, /*radix=*/2);
  const Bytes segment = *request.parameters.segment;
  return {[up = combine_up(request.problem, tree, segment),
           down = send_down(tree, segment)](Builder& builder) {
    up.build(builder);
    down.build(builder);
  }};
}

}  // namespace collbench

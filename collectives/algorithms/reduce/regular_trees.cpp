#include "collectives/algorithms/flows/flows.hpp"
#include "collectives/algorithms/reduce/planners.hpp"
#include "collectives/algorithms/trees/regular.hpp"

namespace collbench {
namespace {

// These shapes wrap round from the last rank to the first, which only a commutative operation
// allows. For the others the root gets one such tree on each side.
Plan reduce_along(const Request& request, Tree (*shape)(int ranks, Rank root, int fanout)) {
  const Problem& problem = request.problem;
  const auto fanout = static_cast<int>(*request.parameters.fanout);
  const auto side = [&](int ranks) { return shape(ranks, 0, fanout); };
  return combine_up(problem,
                    problem.commutative ? shape(problem.ranks, problem.root, fanout)
                                        : two_sided_tree(problem.ranks, problem.root, side),
                    *request.parameters.segment);
}

}  // namespace

Plan linear_reduce(const Request& request) {
  const Problem& problem = request.problem;
  return combine_up(problem, flat_tree(problem.ranks, problem.root), /*segment=*/0);
}

Plan chain_reduce(const Request& request) {
  return reduce_along(request, chain_tree);
}

Plan binary_reduce(const Request& request) {
  return reduce_along(request, kary_tree);
}

// Without a radix, the binomial tree.
Plan knomial_reduce(const Request& request) {
  const auto& [problem, platform, parameters] = request;
  return combine_up(problem,
                    knomial_tree(problem.ranks, problem.root, parameters.radix.value_or(2)),
                    *parameters.segment);
}

}  // namespace collbench

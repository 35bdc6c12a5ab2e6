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

// Cost: (P - 1)(alpha + m beta + m gamma).
// Limits: the root receives and combines every vector.
Plan linear_reduce(const Request& request) {
  const Problem& problem = request.problem;
  return combine_up(problem, flat_tree(problem.ranks, problem.root), /*segment=*/0);
}

// Segments of s bytes are combined along k = `fanout` chains that end at the root.
//
// Cost: ((P - 1) / k - 1 + k m / s)(alpha + s beta + s gamma).
// Limits: the pipeline fills only if m / s is well above P / k, and a slow rank slows its chain.
Plan chain_reduce(const Request& request) {
  return reduce_along(request, chain_tree);
}

// Segments of s bytes are combined up a balanced tree, in which a rank has k = `fanout` children.
//
// Cost: about k (log_k P - 1 + m / s)(alpha + s beta + s gamma).
// Limits: an inner rank receives and combines k vectors, while the leaves combine none.
Plan binary_reduce(const Request& request) {
  return reduce_along(request, kary_tree);
}

// The tree of knomial_bcast, upwards. Without a radix k, the binomial tree.
//
// Cost: at most (k - 1) log_k P (alpha + m beta + m gamma).
// Limits: the root takes a whole vector from each of its children, with or without segments.
Plan knomial_reduce(const Request& request) {
  const auto& [problem, platform, parameters] = request;
  return combine_up(problem,
                    knomial_tree(problem.ranks, problem.root, parameters.radix.value_or(2)),
                    *parameters.segment);
}

}  // namespace collbench

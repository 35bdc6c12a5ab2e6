#include "collectives/algorithms/flows/flows.hpp"
#include "collectives/algorithms/scatter/planners.hpp"
#include "collectives/algorithms/trees/regular.hpp"

namespace collbench {

// Cost: (P - 1)(alpha + m beta).
// Limits: the root pays for every message, which tells when blocks are short.
Plan linear_scatter(const Request& request) {
  return distribute_down(request.problem, flat_tree(request.problem.ranks, request.problem.root));
}

//   round 1   0 -> 4                               four blocks
//   round 2   0 -> 2   4 -> 6                      two each
//   round 3   0 -> 1   2 -> 3   4 -> 5   6 -> 7    one each
//
// Cost: log P alpha + (P - 1) m beta.
// Limits: an inner rank needs scratch for its subtree, and sends nothing until it has all of it.
Plan binomial_scatter(const Request& request) {
  return distribute_down(request.problem,
                         knomial_tree(request.problem.ranks, request.problem.root, 2));
}

}  // namespace collbench

#include "collectives/algorithms/flows/flows.hpp"
#include "collectives/algorithms/gather/planners.hpp"
#include "collectives/algorithms/trees/regular.hpp"

namespace collbench {

// Subtrees are runs of ranks for any root, so the root receives straight into its output.
//
//   round 1   0 <- 1   2 <- 3   4 <- 5   6 <- 7    one block each
//   round 2   0 <- 2   4 <- 6                      two
//   round 3   0 <- 4                               four
//
// Cost: log P alpha + (P - 1) m beta.
// Limits: an inner rank needs scratch for its subtree, and gatherv must first exchange all counts.
Plan binomial_gather(const Request& request) {
  const Problem& problem = request.problem;
  return concatenate_up(problem, knomial_tree(problem.ranks, problem.root, 2));
}

}  // namespace collbench

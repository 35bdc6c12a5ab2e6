#include "collectives/algorithms/flows/flows.hpp"
#include "collectives/algorithms/gather/planners.hpp"
#include "collectives/algorithms/trees/regular.hpp"

namespace collbench {

// Subtrees are runs of ranks for any root, so the root receives straight into its output.
Plan binomial_gather(const Request& request) {
  const Problem& problem = request.problem;
  return concatenate_up(problem, knomial_tree(problem.ranks, problem.root, 2));
}

}  // namespace collbench

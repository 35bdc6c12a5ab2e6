#include "collectives/algorithms/bcast/planners.hpp"
#include "collectives/algorithms/flows/flows.hpp"
#include "collectives/algorithms/trees/regular.hpp"

namespace collbench {

Plan chain_bcast(const Request& request) {
  const auto& [problem, platform, parameters] = request;
  return send_down(chain_tree(problem.ranks, problem.root, *parameters.fanout),
                   *parameters.segment);
}

Plan binary_bcast(const Request& request) {
  const auto& [problem, platform, parameters] = request;
  return send_down(kary_tree(problem.ranks, problem.root, *parameters.fanout), *parameters.segment);
}

// Without a radix, the binomial tree.
Plan knomial_bcast(const Request& request) {
  const auto& [problem, platform, parameters] = request;
  return send_down(knomial_tree(problem.ranks, problem.root, parameters.radix.value_or(2)),
                   *parameters.segment);
}

}  // namespace collbench

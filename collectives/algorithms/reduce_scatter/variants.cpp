#include "collectives/algorithms/flows/path_flow.hpp"
#include "collectives/algorithms/reduce_scatter/planners.hpp"
#include "collectives/algorithms/registry.hpp"

namespace collbench {

AlgorithmTable reduce_scatter_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("pairwise", "Every block straight to its owner, one a round",
               pairwise_reduce_scatter),
      textbook("ring", "Partial results go round a ring", ring_reduce_scatter),
      textbook("recursive-halving", "Pairs swap the half that they do not keep",
               recursive_halving_reduce_scatter),
      speed_aware("forest", "Each block along a path that leaves every rack and node once",
                  forest_reduce_scatter, path_flow_defaults),
  };
  return {.algorithms = std::move(algorithms),
          .library_stand_ins = {"pairwise", "recursive-halving", "ring"},
          .auto_candidates = {"forest"},
          .dense_variant = "forest"};
}

}  // namespace collbench

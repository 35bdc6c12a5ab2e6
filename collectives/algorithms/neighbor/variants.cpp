#include "collectives/algorithms/alltoallv/planners.hpp"
#include "collectives/algorithms/registry.hpp"

namespace collbench {

// Each of the five is an exchange whose traffic follows the graph.
AlgorithmTable neighbor_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("linear", "To and from all neighbours at once", linear_alltoallv),
      speed_aware("delay", delay_description, delay_plan, delay_defaults),
  };
  return {.algorithms = std::move(algorithms),
          .library_stand_ins = {"linear"},
          .auto_candidates = {"delay"},
          .dense_variant = "delay"};
}

}  // namespace collbench

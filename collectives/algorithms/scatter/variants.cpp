#include "collectives/algorithms/alltoallv/planners.hpp"
#include "collectives/algorithms/registry.hpp"
#include "collectives/algorithms/scatter/planners.hpp"

namespace collbench {

AlgorithmTable scatter_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("linear", "The root posts a send to every rank at once", linear_scatter),
      textbook("binomial", "Binomial tree", binomial_scatter, {}, {.all_counts = true}),
      speed_aware("delay", delay_description, delay_plan, delay_defaults),
  };
  return {.algorithms = std::move(algorithms),
          .library_stand_ins = {"linear", "binomial"},
          .auto_candidates = {"delay"}};
}

// Only the root knows all counts, so a library has no tree for it.
AlgorithmTable scatterv_algorithms() {
  AlgorithmTable table = scatter_algorithms();
  table.library_stand_ins = {"linear"};
  table.auto_candidates = {"binomial", "delay"};
  return table;
}

}  // namespace collbench

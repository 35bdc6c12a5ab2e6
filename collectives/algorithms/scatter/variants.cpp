#include "collectives/algorithms/alltoallv/planners.hpp"
#include "collectives/algorithms/registry.hpp"
#include "collectives/algorithms/scatter/planners.hpp"
#include "collectives/algorithms/trees/short_message.hpp"

namespace collbench {

// Only the root knows all counts, so a library has no tree for it.
AlgorithmTable scatterv_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("linear", "The root posts a send to every rank at once", linear_scatter),
      textbook("binomial", "Binomial tree", binomial_scatter, {}, {.all_counts = true}),
      speed_aware("delay", delay_description, delay_plan, delay_defaults),
  };
  return {.algorithms = std::move(algorithms),
          .library_stand_ins = {"linear"},
          .auto_candidates = {"binomial", "delay"},
          .dense_variant = "delay"};
}

AlgorithmTable scatter_algorithms() {
  AlgorithmTable table = scatterv_algorithms();
  table.algorithms.push_back(speed_aware("greedy", greedy_description, greedy_plan));
  table.library_stand_ins = {"linear", "binomial"};
  table.auto_candidates = {"greedy", "delay"};
  return table;
}

}  // namespace collbench

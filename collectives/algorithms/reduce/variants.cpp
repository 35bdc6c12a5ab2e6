#include "collectives/algorithms/flows/long_message.hpp"
#include "collectives/algorithms/reduce/planners.hpp"
#include "collectives/algorithms/registry.hpp"
#include "collectives/algorithms/trees/short_message.hpp"

namespace collbench {

AlgorithmTable reduce_algorithms() {
  const Parameters chosen{.segment = 0, .fanout = 0};
  std::vector<Algorithm> algorithms{
      textbook("linear", "The root combines every rank's vector", linear_reduce),
      textbook("chain", "Pipeline along one or more chains", chain_reduce,
               {.segment = 16 * KiB, .fanout = 1}),
      textbook("binary", "Pipeline up a balanced tree", binary_reduce,
               {.segment = 16 * KiB, .fanout = 2}),
      textbook("binomial", "Binomial tree", knomial_reduce, {.segment = 0}),
      textbook("knomial", "K-nomial tree", knomial_reduce, {.segment = 0, .radix = 4}),
      textbook("rabenseifner", "Recursive halving and then a gather", rabenseifner_reduce),
      speed_aware("slowest-first", "The slowest ranks send first, whenever two ranks are free",
                  slowest_first_plan),
      speed_aware("greedy", greedy_description, greedy_plan),
      speed_aware("optimal", optimal_description, optimal_plan),
      speed_aware("pipeline", "Segments up a tree whose fan-outs fit the links", pipeline_plan,
                  chosen),
      speed_aware("paced-pipeline", paced_pipeline_description, pipeline_plan,
                  {.segment = 0, .fanout = 0, .pace = 100}),
      speed_aware("forest", forest_description, pipeline_plan,
                  {.segment = 0, .fanout = 0, .pace = 100, .trees = 0}),
      speed_aware("two-level", "A tree within each node, then a pipeline between them",
                  two_level_plan, chosen, {.speeds = true, .two_levels = true}),
  };
  return {.algorithms = std::move(algorithms),
          .library_stand_ins = {"linear", "binomial", "knomial", "rabenseifner"},
          .auto_candidates = {"greedy", "pipeline", "forest", "two-level"}};
}

}  // namespace collbench

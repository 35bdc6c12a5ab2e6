#include "collectives/algorithms/allreduce/planners.hpp"
#include "collectives/algorithms/flows/long_message.hpp"
#include "collectives/algorithms/registry.hpp"
#include "collectives/algorithms/trees/leader_groups.hpp"
#include "collectives/algorithms/trees/short_message.hpp"

namespace collbench {

AlgorithmTable allreduce_algorithms() {
  const Parameters chosen{.segment = 0, .fanout = 0, .window = 0};
  std::vector<Algorithm> algorithms{
      textbook("recursive-doubling", "Pairs swap whole vectors", recursive_doubling_allreduce),
      textbook("ring", "Chunks go round a ring twice", ring_allreduce, {.segment = 0}),
      textbook("rabenseifner", "Recursive halving and then doubling", rabenseifner_allreduce),
      textbook("reduce-bcast", "Up and down a binomial tree", reduce_bcast_allreduce,
               {.segment = 0}),
      speed_aware("greedy", "Greedy reduce to the fastest rank, then greedy broadcast",
                  greedy_allreduce),
      speed_aware("leaders", leaders_description, leaders_allreduce, {.fanout = 3}),
      speed_aware("pipeline", "Segments up and down at once on a tree that fits the links",
                  pipeline_plan, chosen),
      speed_aware("paced-pipeline", paced_pipeline_description, pipeline_plan,
                  {.segment = 0, .fanout = 0, .window = 0, .pace = 100}),
      speed_aware("forest", forest_description, pipeline_plan,
                  {.segment = 0, .fanout = 0, .window = 0, .pace = 100, .trees = 0}),
      speed_aware("two-level", "Trees within the nodes around a two-way pipeline between them",
                  two_level_plan, chosen, {.speeds = true, .two_levels = true}),
  };
  return {.algorithms = std::move(algorithms),
          .library_stand_ins = {"recursive-doubling", "reduce-bcast", "rabenseifner", "ring"},
          .auto_candidates = {"greedy", "leaders", "pipeline", "forest", "two-level"}};
}

}  // namespace collbench

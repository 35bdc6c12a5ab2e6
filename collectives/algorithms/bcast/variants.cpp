#include "collectives/algorithms/bcast/planners.hpp"
#include "collectives/algorithms/flows/long_message.hpp"
#include "collectives/algorithms/registry.hpp"
#include "collectives/algorithms/trees/short_message.hpp"

namespace collbench {

AlgorithmTable bcast_algorithms() {
  const Parameters chosen{.segment = 0, .fanout = 0};
  std::vector<Algorithm> algorithms{
      textbook("linear", "The root posts a send to every rank at once", linear_bcast),
      textbook("chain", "Pipeline along one or more chains", chain_bcast,
               {.segment = 16 * KiB, .fanout = 1}),
      textbook("binary", "Pipeline down a balanced tree", binary_bcast,
               {.segment = 16 * KiB, .fanout = 2}),
      textbook("binomial", "Binomial tree", knomial_bcast, {.segment = 0}),
      textbook("knomial", "K-nomial tree", knomial_bcast, {.segment = 0, .radix = 4}),
      textbook("scatter-allgather", "Binomial scatter and then a ring", scatter_allgather_bcast),
      speed_aware("fastest-first", "The soonest free sender informs the fastest waiting rank",
                  fastest_first_plan),
      speed_aware("speed-binomial", "Binomial tree with fast ranks above the most descendants",
                  speed_binomial_plan),
      speed_aware("earliest-edge", "The edge that completes soonest, by per-link costs",
                  earliest_edge_plan),
      speed_aware("earliest-edge-lookahead",
                  "Earliest edge, counting the receiver's cheapest onward edge",
                  earliest_edge_lookahead_plan),
      speed_aware("logp", "The LogP-optimal tree for the median rank's speeds", logp_plan),
      speed_aware("greedy", greedy_description, greedy_plan),
      speed_aware("optimal", optimal_description, optimal_plan),
      speed_aware("pipeline", "Segments down a tree whose fan-outs fit the links", pipeline_plan,
                  chosen),
      speed_aware("paced-pipeline", paced_pipeline_description, pipeline_plan,
                  {.segment = 0, .fanout = 0, .pace = 100}),
      speed_aware("forest", forest_description, pipeline_plan,
                  {.segment = 0, .fanout = 0, .pace = 100, .trees = 0}),
      speed_aware("two-level", "A pipeline between nodes, then a tree within each", two_level_plan,
                  chosen, {.speeds = true, .two_levels = true}),
  };
  return {.algorithms = std::move(algorithms),
          .library_stand_ins = {"binomial", "knomial", "linear", "scatter-allgather"},
          .auto_candidates = {"greedy", "pipeline", "forest", "two-level"}};
}

}  // namespace collbench

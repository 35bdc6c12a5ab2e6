#include "collectives/algorithms/alltoallv/planners.hpp"
#include "collectives/algorithms/registry.hpp"

namespace collbench {

AlgorithmTable alltoallv_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("linear", "Everything at once in rank order", linear_alltoallv),
      textbook("rotated", "Everything at once from the next rank on", rotated_alltoallv),
      textbook("pairwise", "One send and one receive a round", pairwise_alltoallv),
      textbook("windowed", "Rotated with a few peers at a time", windowed_alltoallv, {.window = 4}),
      speed_aware("delay", delay_description, delay_plan, delay_defaults),
      speed_aware("delay-off", "The pieces of delay in the same order, without any waiting",
                  delay_off_alltoallv, {.segment = 0}),
      speed_aware("phases", "Conflict-free phases, largest blocks first, with barriers between",
                  phases_alltoallv, {}, {.all_counts = true}),
      speed_aware("backoff", "A random pause before each send", backoff_alltoallv, {.gap = 0},
                  {.speeds = true}),
      speed_aware("fixed-gap", "The same pause between all sends", fixed_gap_alltoallv, {.gap = 0},
                  {.speeds = true}),
      speed_aware("paced-rotated", paced_rotated_description, paced_rotated_alltoallv,
                  paced_rotated_defaults, {.speeds = true}),
      speed_aware("receiver-driven", receiver_driven_description, receiver_driven_alltoallv,
                  receiver_driven_defaults, {}),
  };
  return {.algorithms = std::move(algorithms),
          .library_stand_ins = {"rotated", "pairwise"},
          .auto_candidates = {"delay"},
          .dense_variant = "delay",
          .local_variant = "receiver-driven"};
}

// Once its blocks are packed it is an alltoallv, whose experiments need no repeating.
AlgorithmTable alltoallw_algorithms() {
  AlgorithmTable table = alltoallv_algorithms();
  std::erase_if(table.algorithms, [](const Algorithm& algorithm) {
    return algorithm.kind == VariantKind::speed_aware && algorithm.planner != delay_plan &&
           algorithm.planner != paced_rotated_alltoallv &&
           algorithm.planner != receiver_driven_alltoallv;
  });
  table.library_stand_ins = {"rotated"};
  return table;
}

}  // namespace collbench

#include "collectives/algorithms/alltoall/planners.hpp"
#include "collectives/algorithms/alltoallv/planners.hpp"
#include "collectives/algorithms/registry.hpp"

namespace collbench {

AlgorithmTable alltoall_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("linear", "Everything at once from the next rank on", rotated_alltoallv),
      textbook("pairwise", "One send and one receive a round", pairwise_alltoallv),
      textbook("bruck", "Blocks hop together in log P rounds", bruck_alltoall),
      speed_aware("leaders", "A leader for each node or rack exchanges its group's blocks",
                  leaders_alltoall, {.fanout = 0}),
      speed_aware("delay", delay_description, delay_plan, delay_defaults),
      speed_aware("paced-rotated", paced_rotated_description, paced_rotated_alltoallv,
                  paced_rotated_defaults, {.speeds = true}),
      speed_aware("receiver-driven", receiver_driven_description, receiver_driven_alltoallv,
                  receiver_driven_defaults, {}),
  };
  return {.algorithms = std::move(algorithms),
          .library_stand_ins = {"linear", "pairwise", "bruck"},
          .auto_candidates = {"leaders", "delay"},
          .dense_variant = "delay",
          .local_variant = "receiver-driven"};
}

}  // namespace collbench

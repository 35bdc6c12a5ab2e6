#include "collectives/algorithms/allgather/planners.hpp"
#include "collectives/algorithms/flows/path_flow.hpp"
#include "collectives/algorithms/registry.hpp"

namespace collbench {

AlgorithmTable allgather_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("ring", "Blocks go round a ring", ring_allgather),
      textbook("recursive-doubling", "Pairs swap all they have", recursive_doubling_allgather),
      textbook("bruck", "Doubling for any rank count, then a rotation", bruck_allgather),
      textbook("gather-bcast", "Up and down a binomial tree", gather_bcast_allgather,
               {.segment = 0}),
      speed_aware("forest", "Each block along a path that enters every rack and node once",
                  forest_allgather, path_flow_defaults),
  };
  return {.algorithms = std::move(algorithms),
          .library_stand_ins = {"bruck", "recursive-doubling", "ring"},
          .auto_candidates = {"forest"},
          .dense_variant = "forest"};
}

}  // namespace collbench

#include "collectives/algorithms/barrier/planners.hpp"
#include "collectives/algorithms/registry.hpp"
#include "collectives/algorithms/trees/leader_groups.hpp"

namespace collbench {

AlgorithmTable barrier_algorithms() {
  std::vector<Algorithm> algorithms{
      textbook("linear", "All ranks report to rank 0, which releases them", linear_barrier),
      textbook("tree", "Up and down a k-nomial tree", tree_barrier, {.radix = 2}),
      textbook("dissemination", "Signals at doubling distances", dissemination_barrier),
      textbook("recursive-doubling", "Pairs swap tokens", recursive_doubling_barrier),
      speed_aware("leaders", leaders_description, leaders_barrier, {.fanout = 3}),
  };
  return {.algorithms = std::move(algorithms),
          .library_stand_ins = {"dissemination", "recursive-doubling", "tree", "linear"},
          .auto_candidates = {"leaders"}};
}

}  // namespace collbench

#include "collectives/algorithms/allreduce/planners.hpp"
#include "collectives/algorithms/reduce/hypercube.hpp"

namespace collbench {

// Ranks swap whole partial results at distance 1, 2, 4, ...: the fewest rounds, the most bytes.
Plan recursive_doubling_allreduce(const Request& /*request*/) {
  return {[](Builder& builder) {
    Hypercube cube{builder, /*root=*/0};
    if (cube.fold()) {
      cube.exchange_whole();
    }
    cube.unfold();
  }};
}

}  // namespace collbench

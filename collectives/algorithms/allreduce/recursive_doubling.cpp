#include "collectives/algorithms/allreduce/planners.hpp"
#include "collectives/algorithms/reduce/hypercube.hpp"

namespace collbench {

// Ranks swap whole partial results at distance 1, 2, 4, ...: the fewest rounds, the most bytes.
//
// Cost: log P (alpha + m beta + m gamma).
// Limits: if P is no power of two, sending the result back to partners takes alpha + m beta more.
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

#include "collectives/algorithms/allreduce/planners.hpp"
#include "collectives/algorithms/reduce/hypercube.hpp"

namespace collbench {

// Recursive halving leaves each rank a share of the result; the same pairs then meet in reverse
// order and swap all that they have.
Plan rabenseifner_allreduce(const Request& /*request*/) {
  return {[](Builder& builder) {
    Hypercube cube{builder, /*root=*/0};
    if (cube.fold()) {
      for (const Hypercube::Split& split : cube.halve()) {
        if (split.given.size > 0) {
          builder.receive(split.peer, split.given);
        }
        if (split.kept.size > 0) {
          builder.send(split.peer, split.kept);
        }
      }
    }
    cube.unfold();
  }};
}

}  // namespace collbench

#include "collectives/algorithms/allreduce/planners.hpp"
#include "collectives/algorithms/reduce/hypercube.hpp"

namespace collbench {

// Recursive halving leaves each rank a share of the result; the same pairs then meet in reverse
// order and swap all that they have.
//
//   rank                    0     1     2     3     holds these quarters of the vector
//   halving at distance 1   ab    cd    ab    cd
//   halving at distance 2   a     c     b     d
//   doubling at distance 2  ab    cd    ab    cd
//   doubling at distance 1  abcd  abcd  abcd  abcd
//
// Cost: 2 log P alpha + (P - 1) / P m (2 beta + gamma).
// Limits: if P is no power of two, whole vectors go to partners and back: m (2 beta + gamma) more.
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

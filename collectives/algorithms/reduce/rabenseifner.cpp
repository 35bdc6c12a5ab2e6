#include "collectives/algorithms/reduce/hypercube.hpp"
#include "collectives/algorithms/reduce/planners.hpp"

namespace collbench {

// Recursive halving leaves each rank a share of the result, and a binomial tree gathers the shares.
// No rank combines much more than one vector's worth, however many ranks there are.
//
//   rank                      0     1     2     3     holds these quarters of the vector
//   halving at distance 1     ab    cd    ab    cd
//   halving at distance 2     a     c     b     d
//   gathering at distance 2   ab    cd
//   gathering at distance 1   abcd
//
// Cost: 2 log P alpha + (P - 1) / P m (2 beta + gamma).
// Limits: if P is no power of two, whole vectors first go to partners: m (beta + gamma) more.
Plan rabenseifner_reduce(const Request& /*request*/) {
  return {[](Builder& builder) {
    Hypercube cube{builder, builder.problem().root};
    if (!cube.fold()) {
      return;
    }
    for (const Hypercube::Split& split : cube.halve()) {
      if (split.peer_is_nearer_root) {
        if (split.kept.size > 0) {
          builder.send(split.peer, split.kept);
        }
        return;
      }
      if (split.given.size > 0) {
        builder.receive(split.peer, split.given);
      }
    }
  }};
}

}  // namespace collbench

#include "collectives/algorithms/alltoallv/planners.hpp"

namespace collbench {

// Everything is posted at once and in rank order, so all ranks turn to rank 0 first.
//
// Cost: at least (P - 1)(alpha + m beta) for equal blocks.
// Limits: the ranks' messages pile up at one switch port after another, and can overflow it.
Plan linear_alltoallv(const Request& /*request*/) {
  return {[](Builder& builder) {
    const Problem& problem = builder.problem();
    const Rank rank = builder.rank();
    for (const auto [peer, offset, size] : problem.traffic->received_by(rank)) {
      if (peer != rank) {
        builder.receive(peer, builder.output().slice(offset, size));
      }
    }
    for (const Block& block : problem.traffic->sent_by(rank)) {
      if (block.peer != rank) {
        builder.send(block.peer, problem.sent_block(rank, block.peer));
      }
    }
    builder.copy(problem.sent_block(rank, rank), problem.received_block(rank, rank));
  }};
}

}  // namespace collbench

#include "collectives/runtime/shm/rank_blocks.hpp"

namespace collbench {

RankBlocks::RankBlocks(const Problem& problem, Rank rank)
    : input_is_in_output{problem.initial_data(rank).buffer == Buffer::output},
      input_offset{problem.initial_data(rank).offset} {
  for (Rank peer = 0; peer < problem.ranks; ++peer) {
    if (peer != rank && problem.sources_of(peer).contains(rank)) {
      const Range block = problem.sent_block(rank, peer);
      sent.push_back({peer, block.offset, block.size});
    }
    if (peer != rank && problem.sources_of(rank).contains(peer)) {
      const Range block = problem.received_block(peer, rank);
      received.push_back({peer, block.offset, block.size});
    }
  }
  if (problem.sources_of(rank).contains(rank)) {
    own_size = input_is_in_output ? 0 : problem.sent_block(rank, rank).size;
    own_in_input = problem.sent_block(rank, rank).offset;
    own_in_output = problem.received_block(rank, rank).offset;
  }
}

}  // namespace collbench

#include <fmt/core.h>

#include "collectives/algorithms/alltoall/planners.hpp"
#include "collectives/base/errors.hpp"

namespace collbench {

// A block bound for the rank d further on hops 2^k ranks in round k if d has bit k. That makes
// ceil(log P) messages a rank, each of about half the blocks.
//
// The textbook rotates all blocks before and after, and unpacks each message. Here a block stays
// where it arrived until its next hop, so it is copied once a hop and once at the end.
//
//   distance   1 2 3 4 5
//   hops by 1  x   x   x
//   hops by 2    x x
//   hops by 4        x x
//
// Cost: about log P (alpha + P m beta / 2).
// Limits: scratch for about P log P blocks, and at most 65,536 ranks.
Plan bruck_alltoall(const Request& request) {
  // Each rank copies P log P blocks, a step each: here a million.
  constexpr int max_ranks = 65536;
  if (request.problem.ranks > max_ranks) {
    throw Unsupported(fmt::format("its planning budget ends at {} ranks", max_ranks));
  }
  return {[](Builder& builder) {
    const Problem& problem = builder.problem();
    const int ranks = problem.ranks;
    const Bytes block = problem.bytes;
    const Rank rank = builder.rank();
    std::vector<Range> by_distance;
    by_distance.reserve(ranks);
    for (int distance = 0; distance < ranks; ++distance) {
      by_distance.push_back(problem.sent_block(rank, (rank + distance) % ranks));
    }
    Builder::After round;
    for (int hop = 1; hop < ranks && block > 0; hop *= 2) {
      std::vector<int> hopping;
      for (int distance = hop; distance < ranks; distance = (distance + 1) | hop) {
        hopping.push_back(distance);
      }
      const Range outgoing = builder.scratch(std::ssize(hopping) * block);
      const Range incoming = builder.scratch(outgoing.size);
      for (Bytes at = 0; const int distance : hopping) {
        builder.copy(by_distance[distance], outgoing.slice(at, block));
        by_distance[distance] = incoming.slice(at, block);
        at += block;
      }
      round = {builder.receive((rank - hop + ranks) % ranks, incoming, round),
               builder.send((rank + hop) % ranks, outgoing, round)};
    }
    for (int distance = 0; distance < ranks; ++distance) {
      builder.copy(by_distance[distance],
                   problem.received_block((rank - distance + ranks) % ranks, rank));
    }
  }};
}

}  // namespace collbench

#include <algorithm>
#include <bit>

#include "collectives/algorithms/allgather/planners.hpp"

namespace collbench {

// Ranks that differ in one bit swap all that they have, bit by bit. If P is no power of two, the
// first ranks pair up and the even one acts for both, so what a rank has is always one range.
//
//   rank      0     1     2     3
//   bit 1     01    01    23    23
//   bit 2     0123  0123  0123  0123
//
// Cost: log P alpha + (P - 1) m beta.
// Limits: if P is no power of two, a pair's odd rank waits for one more message, of P m bytes.
Plan recursive_doubling_allgather(const Request& /*request*/) {
  return {[](Builder& builder) {
    const Problem& problem = builder.problem();
    const Rank rank = builder.rank();
    if (builder.output().size == 0) {
      return;
    }
    const auto corners = static_cast<int>(std::bit_floor(static_cast<unsigned>(problem.ranks)));
    const int pairs = problem.ranks - corners;
    const bool is_paired = rank < 2 * pairs;
    if (is_paired && rank % 2 == 1) {
      builder.send(rank - 1, builder.input());
      builder.receive(rank - 1, builder.output());
      return;
    }
    const auto rank_at = [&](int corner) { return corner + std::min(corner, pairs); };
    const auto blocks_around = [&](int corner, int width) {
      const int first = corner / width * width;
      return problem.shares_in(builder.output(), {rank_at(first), rank_at(first + width)});
    };
    builder.copy(builder.input(), problem.gathered_block(rank));
    if (is_paired) {
      builder.receive(rank + 1, problem.gathered_block(rank + 1));
    }
    const int corner = is_paired ? rank / 2 : rank - pairs;
    StepId received = no_step;
    for (int bit = 1; bit < corners; bit *= 2) {
      const Rank peer = rank_at(corner ^ bit);
      received = builder.receive(peer, blocks_around(corner ^ bit, bit), {received});
      builder.send(peer, bit == 1 && !is_paired ? builder.input() : blocks_around(corner, bit));
    }
    if (is_paired) {
      builder.send(rank + 1, builder.output());
    }
  }};
}

}  // namespace collbench

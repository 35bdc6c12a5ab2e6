#include <bit>

#include "collectives/algorithms/barrier/planners.hpp"

namespace collbench {

// Ranks that differ in one bit swap tokens, bit by bit. A rank past the last power of two reports
// to a proxy below it, which releases it at the end.
//
// Cost: log P alpha.
// Limits: one alpha more if P is no power of two.
Plan recursive_doubling_barrier(const Request& /*request*/) {
  return {[](Builder& builder) {
    const int ranks = builder.problem().ranks;
    const Rank rank = builder.rank();
    const auto cube = static_cast<int>(std::bit_floor(static_cast<unsigned>(ranks)));
    if (rank >= cube) {
      builder.receive_token(rank - cube, {builder.send_token(rank - cube)});
      return;
    }
    const bool is_proxy = rank + cube < ranks;
    Builder::After round{is_proxy ? builder.receive_token(rank + cube) : no_step};
    for (int bit = 1; bit < cube; bit *= 2) {
      round = {builder.receive_token(rank ^ bit, round), builder.send_token(rank ^ bit, round)};
    }
    if (is_proxy) {
      builder.send_token(rank + cube, round);
    }
  }};
}

}  // namespace collbench

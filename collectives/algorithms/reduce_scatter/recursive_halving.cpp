#include <algorithm>
#include <bit>

#include "collectives/algorithms/reduce_scatter/planners.hpp"

namespace collbench {
namespace {

void halve_recursively(Builder& builder) {
  const Problem& problem = builder.problem();
  const Rank rank = builder.rank();
  const auto corners = static_cast<int>(std::bit_floor(static_cast<unsigned>(problem.ranks)));
  const int pairs = problem.ranks - corners;
  const bool is_paired = rank < 2 * pairs;
  if (is_paired && rank % 2 == 1) {
    builder.send(rank - 1, builder.input());
    builder.receive(rank - 1, builder.output());
    return;
  }
  // This rank's partial result for the blocks of `held`.
  Range partial = builder.input();
  RankRange held{0, problem.ranks};
  const auto part = [&](RankRange owners) {
    return problem.shares_in(partial.slice(-problem.share_offset(held.first), 0), owners);
  };
  const auto absorb = [&](Rank peer, RankRange kept) {
    const bool is_result = kept == RankRange{rank, rank + 1};
    const Range arrival = is_result ? builder.output() : builder.scratch(part(kept).size);
    builder.receive(peer, arrival);
    builder.combine(part(kept), arrival);
    partial = arrival;
    held = kept;
  };
  if (is_paired) {
    absorb(rank + 1, held);
  }
  const auto rank_at = [&](int corner) { return corner + std::min(corner, pairs); };
  const auto ranks_around = [&](int corner, int width) {
    const int first = corner / width * width;
    return RankRange{rank_at(first), rank_at(first + width)};
  };
  const int corner = is_paired ? rank / 2 : rank - pairs;
  for (int bit = corners / 2; bit > 0; bit /= 2) {
    const Rank peer = rank_at(corner ^ bit);
    builder.send(peer, part(ranks_around(corner ^ bit, bit)));
    absorb(peer, ranks_around(corner, bit));
  }
  if (is_paired) {
    builder.send(rank + 1, part({rank + 1, rank + 2}));
  }
  if (partial != builder.output()) {
    builder.copy(part({rank, rank + 1}), builder.output());
  }
}

}  // namespace

// Ranks that differ in one bit, the highest first, each keep half of their blocks and swap the
// rest. If P is no power of two, the first ranks pair up and the even one acts for both.
//
//   rank      0     1     2     3     holds partial results of these blocks
//   bit 2     01    01    23    23
//   bit 1     0     1     2     3
//
// Cost: log P alpha + (P - 1) m (beta + gamma).
// Limits: the operation must be commutative. If P is no power of two, a pair's odd rank first sends
// its whole input.
Plan recursive_halving_reduce_scatter(const Request& request) {
  require_commutative(request.problem, "far ranks are combined before near ones");
  return {[](Builder& builder) {
    if (builder.input().size > 0) {
      halve_recursively(builder);
    }
  }};
}

}  // namespace collbench

#include <algorithm>
#include <tuple>

#include "collectives/algorithms/alltoallv/pieces.hpp"
#include "collectives/algorithms/alltoallv/planners.hpp"
#include "collectives/algorithms/flows/queues.hpp"
#include "collectives/algorithms/flows/segments.hpp"

namespace collbench {
namespace {

// A piece with its place in an order on which both of its ends agree without talking.
struct Placed {
  std::int64_t place;
  Piece piece;
};

// Spreads the pieces of every block evenly over the call, staggered by the distance of its ends.
void add_block(Transfer block, int ranks, const Parameters& parameters,
               std::vector<Placed>& placed) {
  constexpr std::int64_t resolution = 1 << 20;
  const auto [from, to, size] = block;
  if (from == to) {
    return;
  }
  const Segments segments{size, *parameters.segment};
  const int distance = (to - from + ranks) % ranks;
  // If everyone sent a block this small, the queue would still hold them all.
  const bool guarded = size > *parameters.queue / (ranks - 1);
  for (std::int64_t i = 0; i < segments.count(); ++i) {
    const Range range = segments.of({}, i);
    const std::int64_t place = (i * ranks + distance) * resolution / segments.count();
    placed.push_back({guarded ? place : 0, {from, to, range.offset, range.size, {}, guarded}});
  }
}

}  // namespace

// Each receiver asks for its pieces with tokens, `queue` bytes at a time. It needs neither speeds
// nor the counts of others, but it may ask a sender that is busy.
//
//   receiver   token, token ->          token ->          token ->
//   senders                   <- piece          <- piece          <- piece
//
// Cost: about (P - 1)(m / s)(2 alpha + s beta) for equal blocks, in pieces of s bytes.
// Limits: a receiver gets at most `queue` bytes a round trip.
Plan receiver_driven_alltoallv(const Request& request) {
  Parameters parameters = request.parameters;
  parameters.queue = queue_allowance(parameters, request.platform);
  return {[parameters](Builder& builder) {
    const Traffic& traffic = *builder.problem().traffic;
    const Rank rank = builder.rank();
    std::vector<Placed> placed;
    for (const Block& block : traffic.sent_by(rank)) {
      add_block({rank, block.peer, block.size}, traffic.ranks(), parameters, placed);
    }
    for (const Block& block : traffic.received_by(rank)) {
      add_block({block.peer, rank, block.size}, traffic.ranks(), parameters, placed);
    }
    std::ranges::sort(placed, {}, [](const Placed& one) {
      return std::tuple{one.place, one.piece.from, one.piece.to, one.piece.offset};
    });
    std::vector<Piece> pieces(placed.size());
    std::ranges::transform(placed, pieces.begin(), &Placed::piece);
    exchange_pieces(builder, pieces, std::max(*parameters.queue, Bytes{1}));
  }};
}

}  // namespace collbench

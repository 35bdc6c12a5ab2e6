#include <fmt/core.h>

#include <algorithm>
#include <memory>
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

// A credit holds this many pieces, so that one late peer does not stop a rank, and fewer where
// their overheads would come to more than a twentieth of their time on the link.
constexpr int max_pieces_in_credit = 6;
constexpr int fewest_pieces_in_credit = 3;
constexpr int piece_over_overheads = 20;
constexpr Bytes shortest_piece = KiB;

Bytes segment_within(Bytes credit, const Topology& topology, const Platform& platform) {
  const LinkId slowest = topology.slowest_link();
  const RankSpeed& speed = platform[topology.first_rank_below(slowest)];
  const Bytes efficient = topology[slowest].rate.bytes_in(
      piece_over_overheads * (speed.send_overhead + speed.receive_overhead));
  const Bytes segment =
      std::clamp(efficient, credit / max_pieces_in_credit, credit / fewest_pieces_in_credit);
  return credit == 0 ? usual_segment
                     : std::max(divide_up(segment, KiB) * KiB,
                                std::clamp(credit, shortest_piece, smallest_segment));
}

class ReceiverDriven {
 public:
  explicit ReceiverDriven(const Request& request)
      : ranks_{request.problem.ranks},
        topology_{request.platform},
        credits_{even_queue_shares(topology_, request.parameters, request.platform)},
        min_share_{std::ranges::min(credits_)},
        segment_{*request.parameters.segment > 0
                     ? *request.parameters.segment
                     : segment_within(min_share_, topology_, request.platform)} {
    for (LinkId node = 0; node < topology_.nodes(); ++node) {
      const Rank first = topology_.first_rank_below(node);
      const Bytes on_the_wire = round_trip_volume(topology_, request.platform, first);
      credits_[node] =
          std::max(Bytes{1}, credits_[node] + on_the_wire / topology_[node].ranks_below);
    }
  }

  void build(Builder& builder) const {
    std::vector<Placed> placed;
    for (const Transfer& block : own_blocks(builder)) {
      add_block(block, placed);
    }
    std::ranges::sort(placed, {}, [](const Placed& one) {
      return std::tuple{one.place, one.piece.from, one.piece.to, one.piece.offset};
    });
    std::vector<Piece> pieces(placed.size());
    std::ranges::transform(placed, pieces.begin(), &Placed::piece);
    const Bytes credit = credits_[topology_.node_of(builder.rank())];
    exchange_pieces(builder, pieces, credit, /*send_credit=*/credit);
  }

  std::string detail() const {
    return fmt::format("segment={} share={}", format_bytes(segment_), format_bytes(min_share_));
  }

 private:
  // The blocks take turns piece by piece, in the order of pairwise's rounds. While all have pieces
  // left, each receiver thus has one sender at a time, however their sizes differ.
  void add_block(Transfer block, std::vector<Placed>& placed) const {
    const auto [from, to, size] = block;
    const bool local = topology_.node_of(from) == topology_.node_of(to);
    const Segments segments{size, local ? 0 : segment_};
    const int distance = (to - from + ranks_) % ranks_;
    // If everyone sent a block this small, the queues would still hold them all.
    const bool guarded = !local && size > min_share_ / (ranks_ - 1);
    for (std::int64_t i = 0; i < segments.count(); ++i) {
      const Range range = segments.of({}, i);
      const std::int64_t place = i * ranks_ + distance;
      placed.push_back(
          {guarded ? place : 0, {from, to, range.offset, range.size, {}, guarded, local}});
    }
  }

  int ranks_;
  Topology topology_;
  // By node, what each of its ranks lets be under way.
  std::vector<Bytes> credits_;
  Bytes min_share_;
  Bytes segment_;
};

}  // namespace

// Each receiver asks for its pieces with tokens, its share of the queues at a time. A sender has no
// more than that under way either, so its own tokens do not queue behind its data and its uplink
// cannot overflow. A rank needs no counts but its own, so they may change at every call.
//
//   receiver   token, token ->          token ->          token ->
//   senders                   <- piece          <- piece          <- piece
//
// Cost: the busiest port's bytes over its rate if all ranks have about as much, and a token for
// each piece. A rank writes its n pieces in O(P + n log n).
// Limits: a receiver may ask a sender that is busy, and gets at most its credit in a round trip.
Plan receiver_driven_alltoallv(const Request& request) {
  const auto plan = std::make_shared<const ReceiverDriven>(request);
  return {[plan](Builder& builder) { plan->build(builder); }, plan->detail()};
}

}  // namespace collbench

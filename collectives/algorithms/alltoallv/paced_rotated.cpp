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

// Ranks that entered at different times send out of turn, so a queue must hold a few pieces.
constexpr int pieces_in_queue = 3;
// Every posted receive costs polling.
constexpr int receives_posted = 32;

// The rate at which all pairs of ranks can send at once.
Rate rate_of_each_pair(const Topology& topology, int ranks, std::int64_t pace) {
  double mbit = topology[0].rate.mbit();
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    const std::int64_t below = topology[link].ranks_below;
    const std::int64_t pairs = std::max<std::int64_t>(1, below * (ranks - below));
    mbit = std::min(mbit, topology[link].rate.mbit() / static_cast<double>(pairs));
  }
  return Rate::of_mbit(mbit * static_cast<double>(pace) / 100);
}

class PacedRotated {
 public:
  explicit PacedRotated(const Request& request)
      : ranks_{request.problem.ranks},
        topology_{request.platform},
        rate_{rate_of_each_pair(topology_, ranks_, *request.parameters.pace)},
        segment_{*request.parameters.segment} {
    if (segment_ == 0) {
      const Bytes share =
          std::ranges::min(even_queue_shares(topology_, request.parameters, request.platform));
      segment_ = std::clamp(share / pieces_in_queue / KiB * KiB, smallest_segment, usual_segment);
    }
  }

  void build(Builder& builder) const {
    std::vector<Piece> pieces;
    for (const Transfer& block : own_blocks(builder)) {
      add_block(block, pieces);
    }
    std::ranges::sort(pieces, {}, [](const Piece& piece) {
      return std::tuple{piece.start, piece.from, piece.to, piece.offset};
    });
    exchange_pieces(builder, pieces, receives_posted * segment_);
  }

  std::string detail() const {
    return fmt::format("segment={} pair={:.3g}Mbit/s", format_bytes(segment_), rate_.mbit());
  }

 private:
  void add_block(Transfer block, std::vector<Piece>& pieces) const {
    const auto [from, to, size] = block;
    const bool local = topology_.node_of(from) == topology_.node_of(to);
    const Segments segments{size, local ? 0 : segment_};
    const int turn = (to - from + ranks_) % ranks_ - 1;
    for (std::int64_t i = 0; i < segments.count(); ++i) {
      const Range range = segments.of({}, i);
      const Time start = rate_.time_for(range.offset + range.size * turn / (ranks_ - 1));
      pieces.push_back({from, to, range.offset, range.size, local ? Time{} : start, false, local});
    }
  }

  int ranks_;
  Topology topology_;
  Rate rate_;
  Bytes segment_;
};

}  // namespace

// Every pair gets the same rate, the highest that all links can carry. A sender serves its peers in
// turn, a piece each, so each receiver hears from one sender at a time. That is the timetable of
// `delay` for equal blocks, but a rank needs only its own counts and no token travels.
//
//   rank 0 sends to   1 2 3 1 2 3 ...
//   rank 1 sends to   2 3 0 2 3 0 ...
//
// Cost: the largest block over a pair's rate, which is the bound if all blocks are equal.
// Limits: smaller blocks leave their turns unused, and a link that is slower than believed queues.
Plan paced_rotated_alltoallv(const Request& request) {
  const auto plan = std::make_shared<const PacedRotated>(request);
  return {[plan](Builder& builder) { plan->build(builder); }, plan->detail()};
}

}  // namespace collbench

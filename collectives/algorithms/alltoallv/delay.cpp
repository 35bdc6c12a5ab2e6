#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "collectives/algorithms/alltoallv/pieces.hpp"
#include "collectives/algorithms/alltoallv/planners.hpp"
#include "collectives/algorithms/alltoallv/timetable.hpp"

namespace collbench {
namespace {

// Keeps the steps of a rank in bounds however large the blocks are.
constexpr std::int64_t max_pieces = 65536;
// A sender whose link is busy for this share of the call cannot run ahead, so it needs no tokens.
// Nor could it make up for the time spent waiting for them.
constexpr std::int64_t self_paced_percent = 90;

Bytes segment_for(const Request& request) {
  const Traffic& traffic = *request.problem.traffic;
  Bytes segment = *request.parameters.segment > 0 ? *request.parameters.segment : usual_segment;
  for (Rank rank = 0; rank < traffic.ranks(); ++rank) {
    const Bytes most = std::max(traffic.total_sent(rank), traffic.total_received(rank));
    segment = std::max(segment, (most - traffic.at_sender(rank, rank).size) / max_pieces);
  }
  return segment;
}

// Delay insertion: a timetable gives every piece a start at which both of its ports are free, and
// the sender holds the piece until then. No barrier runs.
//
// Time alone fails when a link is slower than believed or a rank is late: pieces pile up at a port
// and are dropped. So a receiver also guards its port: a piece waits for a token, which says that
// the queue has room for it.
class DelayPlan {
 public:
  explicit DelayPlan(const Request& request)
      : speeds_{request.platform.speeds},
        queue_{request.parameters.queue.value_or(0)},
        pace_{request.parameters.pace.value_or(100)},
        segment_{segment_for(request)},
        table_{make_timetable(*request.problem.traffic, request.platform, segment_)},
        entries_(speeds_.size()) {
    std::vector<Bytes> unused_credit;
    for (Rank rank = 0; rank < request.problem.ranks; ++rank) {
      unused_credit.push_back(credit_of(rank));
    }
    for (const Fragment& fragment : table_.fragments) {
      const auto index = static_cast<std::int32_t>(unguarded_.size());
      entries_[fragment.from].push_back(index);
      entries_[fragment.to].push_back(index);
      const Time sending = table_.sending[speeds_[fragment.from].node];
      const bool is_safe = queue_ == 0 || sending * 100 >= table_.bound * self_paced_percent;
      unguarded_.push_back(is_safe ? fragment.size : unused_credit[fragment.to]);
      unused_credit[fragment.to] -= fragment.size;
    }
  }

  // The queue, and what the link carries while a token goes out and its piece comes back.
  Bytes credit_of(Rank rank) const {
    const RankSpeed& speed = speeds_[rank];
    const Time one_way = speed.send_overhead + 2 * speed.latency + speed.receive_overhead;
    return queue_ == 0 ? 0 : std::max(queue_, 2 * segment_) + speed.link.bytes_in(2 * one_way);
  }

  std::vector<Piece> pieces_of(const Traffic& traffic, Rank rank) const {
    std::vector<Piece> pieces;
    // Blocks that stay inside the node use no port.
    for (const Block& block : traffic.sent_by(rank)) {
      if (block.peer != rank && speeds_[block.peer].node == speeds_[rank].node) {
        pieces.push_back({.from = rank, .to = block.peer, .size = block.size, .local = true});
      }
    }
    for (const Block& block : traffic.received_by(rank)) {
      if (block.peer != rank && speeds_[block.peer].node == speeds_[rank].node) {
        pieces.push_back({.from = block.peer, .to = rank, .size = block.size, .local = true});
      }
    }
    for (const std::int32_t index : entries_[rank]) {
      cut(index, pieces);
    }
    std::ranges::stable_sort(pieces, {}, &Piece::start);
    for (Piece& piece : pieces) {
      piece.start = piece.start * 100 / pace_;
    }
    return pieces;
  }

  std::string detail() const {
    if (table_.fragments.empty()) {
      return "nothing leaves a node";
    }
    return fmt::format("rounds={} segment={} plan/bound={:.3f}", table_.rounds(),
                       format_bytes(segment_), to_us(table_.makespan) / to_us(table_.bound));
  }

 private:
  // The pieces of a fragment are spread over its round.
  void cut(std::int32_t index, std::vector<Piece>& pieces) const {
    const auto [from, to, round, offset, size, piece, lag] = table_.fragments[index];
    const std::int64_t count = divide_up(size, piece);
    for (std::int64_t i = 0; i < count; ++i) {
      const Bytes begin = i * piece;
      const Bytes end = std::min(size, begin + piece);
      const Time start = round * table_.round_length + (i * table_.round_length + lag) / count;
      // Small blocks at the very beginning are left to the queue.
      const bool at_once = start < speeds_[to].link.time_for(segment_ / 2);
      pieces.push_back({from, to, offset + begin, end - begin, at_once ? Time{} : start,
                        end > unguarded_[index]});
    }
  }

  std::vector<RankSpeed> speeds_;
  Bytes queue_;
  std::int64_t pace_;
  Bytes segment_;
  Timetable table_;
  // For each rank, the fragments that it sends or receives.
  std::vector<std::vector<std::int32_t>> entries_;
  // For each fragment, how much of it may travel without a token.
  std::vector<Bytes> unguarded_;
};

}  // namespace

Plan delay_alltoallv(const Request& request) {
  const auto plan = std::make_shared<const DelayPlan>(request);
  return {[plan](Builder& builder) {
            exchange_pieces(builder, plan->pieces_of(*builder.problem().traffic, builder.rank()),
                            plan->credit_of(builder.rank()));
          },
          plan->detail()};
}

Plan delay_off_alltoallv(const Request& request) {
  const auto plan = std::make_shared<const DelayPlan>(request);
  return {[plan](Builder& builder) {
            std::vector<Piece> pieces = plan->pieces_of(*builder.problem().traffic, builder.rank());
            for (Piece& piece : pieces) {
              piece.start = {};
            }
            exchange_pieces(builder, pieces, 0);
          },
          plan->detail()};
}

}  // namespace collbench

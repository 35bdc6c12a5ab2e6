#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "collectives/algorithms/alltoallv/pieces.hpp"
#include "collectives/algorithms/alltoallv/planners.hpp"
#include "collectives/algorithms/alltoallv/timetable.hpp"
#include "collectives/algorithms/flows/queues.hpp"
#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

// Keeps the steps of a rank in bounds however large the blocks are.
constexpr std::int64_t max_pieces = 65536;
// A sender whose link is busy for this share of the call cannot run ahead, so it needs no tokens.
// Nor could it make up for the time spent waiting for them.
constexpr std::int64_t self_paced_percent = 90;

// Each rank plans the whole exchange, which for alltoall is more than the ranks' own blocks.
constexpr int max_regular_all_to_all = 1024;
// Where all senders take tokens, they run this much ahead of the timetable. That keeps the links
// busy if they are faster than believed, and the tokens hold the senders to the true rates.
constexpr std::int64_t lead_percent = 120;

std::shared_ptr<const Traffic> traffic_of(const Problem& problem) {
  if (has_traffic(problem.collective)) {
    return problem.traffic;
  }
  if (!has_root(problem.collective) && problem.ranks > max_regular_all_to_all) {
    throw Unsupported(
        fmt::format("more than {} ranks are past its planning budget", max_regular_all_to_all));
  }
  std::vector<Transfer> transfers;
  for (Rank to = 0; to < problem.ranks; ++to) {
    const RankRange sources = problem.sources_of(to);
    for (Rank from = sources.first; from < sources.end; ++from) {
      transfers.push_back({from, to, problem.bytes});
    }
  }
  return std::make_shared<Traffic>(problem.ranks, std::move(transfers));
}

// A receiver needs two pieces under way within its share of the queues.
Bytes segment_for(const Request& request, const Traffic& traffic,
                  const std::vector<Bytes>& shares) {
  const Bytes asked = *request.parameters.segment;
  Bytes segment =
      asked > 0 ? asked : std::clamp(std::ranges::min(shares) / 2, smallest_segment, usual_segment);
  for (Rank rank = 0; rank < traffic.ranks(); ++rank) {
    const Bytes most = std::max(traffic.total_sent(rank), traffic.total_received(rank));
    segment = std::max(segment, (most - traffic.at_sender(rank, rank).size) / max_pieces);
  }
  return segment;
}

// Delay insertion: a timetable gives every piece a start at which all ports on its route are free,
// and the sender holds the piece until then. No barrier runs.
//
// Time alone fails when a link is slower than believed or a rank is late: pieces pile up at a port
// and are dropped. So a receiver also guards the ports before it: a piece waits for a token, which
// says that the queues have room for it.
//
// Cost: the busiest port's bytes over its rate, plus a token for most pieces.
class DelayPlan {
 public:
  explicit DelayPlan(const Request& request)
      : traffic_{traffic_of(request.problem)},
        topology_{request.platform},
        pace_{request.parameters.pace.value_or(100)},
        credits_{queue_shares(*traffic_, topology_, request.parameters, request.platform)},
        segment_{segment_for(request, *traffic_, credits_)},
        table_{make_timetable(*traffic_, topology_, segment_)},
        entries_(credits_.size()) {
    has_tokens_ = request.parameters.queue.value_or(0) != 0;
    // Otherwise the credit exceeds the queues, and only the timetable keeps them from overflowing.
    const bool tokens_guard_queues = has_tokens_ && std::ranges::min(credits_) >= 2 * segment_;
    for (Rank rank = 0; rank < request.problem.ranks; ++rank) {
      credits_[rank] = has_tokens_ ? std::max(credits_[rank], 2 * segment_) +
                                         round_trip_volume(topology_, request.platform, rank)
                                   : 0;
    }
    if (tokens_guard_queues && !is_self_paced(std::ranges::max(table_.sending))) {
      pace_ = pace_ * lead_percent / 100;
    }
    std::vector<Bytes> unused_credit = credits_;
    for (const Fragment& fragment : table_.fragments) {
      const auto index = static_cast<std::int32_t>(unguarded_.size());
      entries_[fragment.from].push_back(index);
      entries_[fragment.to].push_back(index);
      const bool is_safe =
          !has_tokens_ || is_self_paced(table_.sending[topology_.node_of(fragment.from)]);
      unguarded_.push_back(is_safe ? fragment.size : unused_credit[fragment.to]);
      unused_credit[fragment.to] -= fragment.size;
    }
  }

  Bytes credit_of(Rank rank) const { return credits_[rank]; }

  std::vector<Piece> pieces_of(Rank rank) const {
    std::vector<Piece> pieces;
    // Blocks that stay inside the node use no port.
    for (const Block& block : traffic_->sent_by(rank)) {
      if (block.peer != rank && topology_.node_of(block.peer) == topology_.node_of(rank)) {
        pieces.push_back({.from = rank, .to = block.peer, .size = block.size, .local = true});
      }
    }
    for (const Block& block : traffic_->received_by(rank)) {
      if (block.peer != rank && topology_.node_of(block.peer) == topology_.node_of(rank)) {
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
  bool is_self_paced(Time sending) const {
    return sending * 100 >= table_.bound * self_paced_percent;
  }

  // The pieces of a fragment are spread over its round.
  void cut(std::int32_t index, std::vector<Piece>& pieces) const {
    const auto [from, to, round, offset, size, piece, lag] = table_.fragments[index];
    const std::int64_t count = divide_up(size, piece);
    for (std::int64_t i = 0; i < count; ++i) {
      const Bytes begin = i * piece;
      const Bytes end = std::min(size, begin + piece);
      const Time start = round * table_.round_length + (i * table_.round_length + lag) / count;
      // Small blocks at the very beginning are left to the queue.
      const bool at_once = start < topology_[topology_.node_of(to)].rate.time_for(segment_ / 2);
      pieces.push_back({from, to, offset + begin, end - begin, at_once ? Time{} : start,
                        end > unguarded_[index]});
    }
  }

  std::shared_ptr<const Traffic> traffic_;
  Topology topology_;
  std::int64_t pace_;
  bool has_tokens_ = false;
  // By rank, how much it lets be under way to it.
  std::vector<Bytes> credits_;
  Bytes segment_;
  Timetable table_;
  // For each rank, the fragments that it sends or receives.
  std::vector<std::vector<std::int32_t>> entries_;
  // For each fragment, how much of it may travel without a token.
  std::vector<Bytes> unguarded_;
};

}  // namespace

Plan delay_plan(const Request& request) {
  const auto plan = std::make_shared<const DelayPlan>(request);
  return {[plan](Builder& builder) {
            exchange_pieces(builder, plan->pieces_of(builder.rank()),
                            plan->credit_of(builder.rank()));
          },
          plan->detail()};
}

// Cost: as `delay` where no queue overflows, and otherwise the resending too.
Plan delay_off_alltoallv(const Request& request) {
  const auto plan = std::make_shared<const DelayPlan>(request);
  return {[plan](Builder& builder) {
            std::vector<Piece> pieces = plan->pieces_of(builder.rank());
            for (Piece& piece : pieces) {
              piece.start = {};
            }
            exchange_pieces(builder, pieces, 0);
          },
          plan->detail()};
}

}  // namespace collbench

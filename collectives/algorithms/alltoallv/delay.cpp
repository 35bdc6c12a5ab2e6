#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "collectives/algorithms/alltoallv/paced.hpp"
#include "collectives/algorithms/alltoallv/pieces.hpp"
#include "collectives/algorithms/alltoallv/timetable.hpp"

namespace collbench {
namespace {

// Keeps the steps of a rank, and the tags between two, in bounds however large the blocks are.
constexpr std::int64_t most_pieces = 4096;

// Delay insertion: a timetable gives every piece a start at which both of its ports are free, and
// the sender holds the piece until then. No barrier runs.
//
// Time alone fails when a link is slower than believed or a rank is late: pieces pile up at a port
// and are dropped. So a receiver also guards its port, and lets only `queue` bytes be on their way.
class DelayPlan {
 public:
  DelayPlan(const Request& request, Bytes queue, std::int64_t pace)
      : queue_{queue}, pace_{pace}, nodes_(request.problem.ranks), entries_(nodes_.size()) {
    const Traffic& traffic = *request.problem.traffic;
    const Bytes quantum = *request.parameters.segment > 0 ? *request.parameters.segment : 16 * KiB;
    table_ = make_timetable(traffic, request.platform, quantum);
    segment_ = quantum;
    for (Rank rank = 0; rank < traffic.ranks(); ++rank) {
      nodes_[rank] = request.platform[rank].node;
      const Bytes most = std::max(traffic.total_sent(rank), traffic.total_received(rank));
      segment_ =
          std::max(segment_, divide_up(most - traffic.at_sender(rank, rank).size, most_pieces));
    }
    std::vector<Bytes> received(nodes_.size());
    for (const Fragment& fragment : table_.fragments) {
      const auto index = static_cast<std::int32_t>(unguarded_.size());
      entries_[fragment.from].push_back(index);
      entries_[fragment.to].push_back(index);
      unguarded_.push_back(queue_ == 0 ? fragment.size : credit() - received[fragment.to]);
      received[fragment.to] += fragment.size;
    }
  }

  Bytes credit() const { return queue_ == 0 ? 0 : std::max(queue_, 2 * segment_); }

  std::vector<Piece> pieces_of(const Problem& problem, Rank rank) const {
    std::vector<Piece> pieces;
    for (const std::int32_t index : entries_[rank]) {
      cut(index, pieces);
    }
    std::ranges::stable_sort(pieces, {}, &Piece::start);
    // Blocks that stay inside the node use no port.
    for (const Block& block : problem.traffic->received_by(rank)) {
      if (block.peer != rank && nodes_[block.peer] == nodes_[rank]) {
        pieces.push_back({.from = block.peer, .to = rank, .size = block.size});
      }
    }
    for (const Block& block : problem.traffic->sent_by(rank)) {
      if (block.peer != rank && nodes_[block.peer] == nodes_[rank]) {
        pieces.push_back({.from = rank, .to = block.peer, .size = block.size});
      }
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
  // A long fragment is spread over its round, as it may share its ports with others.
  void cut(std::int32_t index, std::vector<Piece>& pieces) const {
    const auto [from, to, round, offset, size] = table_.fragments[index];
    const std::int64_t count = divide_up(size, segment_);
    for (std::int64_t i = 0; i < count; ++i) {
      const Bytes begin = size * i / count;
      const Bytes end = size * (i + 1) / count;
      const Time start = round * table_.round_length + table_.round_length * i / count;
      pieces.push_back(
          {from, to, offset + begin, end - begin, start * 100 / pace_, end > unguarded_[index]});
    }
  }

  Bytes queue_;
  std::int64_t pace_;
  Timetable table_;
  Bytes segment_;
  std::vector<int> nodes_;
  // For each rank, the fragments that it sends or receives.
  std::vector<std::vector<std::int32_t>> entries_;
  // For each fragment, how much of the receiver's credit earlier ones have left unused.
  std::vector<Bytes> unguarded_;
};

}  // namespace

Plan delay_alltoallv(const Request& request) {
  const auto plan = std::make_shared<const DelayPlan>(request, *request.parameters.queue,
                                                      *request.parameters.pace);
  return {[plan](Builder& builder) {
            exchange_pieces(builder, plan->pieces_of(builder.problem(), builder.rank()),
                            plan->credit());
          },
          plan->detail()};
}

Plan delay_off_alltoallv(const Request& request) {
  const auto plan = std::make_shared<const DelayPlan>(request, 0, 100);
  return {[plan](Builder& builder) {
            std::vector<Piece> pieces = plan->pieces_of(builder.problem(), builder.rank());
            for (Piece& piece : pieces) {
              piece.start = {};
            }
            exchange_pieces(builder, pieces, 0);
          },
          plan->detail()};
}

}  // namespace collbench

#pragma once

#include <span>
#include <vector>

#include "collectives/base/units.hpp"

namespace collbench {

struct Transfer {
  Rank from = 0;
  Rank to = 0;
  Bytes size = 0;

  bool operator==(const Transfer&) const = default;
};

// What one rank exchanges with a peer, and where that lies in its packed buffer.
struct Block {
  Rank peer = 0;
  Bytes offset = 0;
  Bytes size = 0;
};

// The little that ranks can learn of all their counts in one short exchange. What a rank keeps to
// itself does not count.
struct TrafficSummary {
  Bytes largest_block = 0;
  // At the busiest receiver, and at the busiest sender.
  Bytes max_in = 0;
  Bytes max_out = 0;
  Bytes total = 0;
  // Those that are not empty.
  std::int64_t blocks = 0;

  bool operator==(const TrafficSummary&) const = default;
};

// Who sends how much to whom. Memory follows the ranks and the non-zero cells.
class Traffic {
 public:
  // Repeated cells add up, and empty ones are dropped.
  Traffic(int ranks, std::vector<Transfer> transfers);

  int ranks() const { return static_cast<int>(row_starts_.size()) - 1; }
  // All non-zero cells, by sender and then by receiver.
  std::vector<Transfer> transfers() const;

  // Non-empty blocks in peer order, the rank's own included.
  std::span<const Block> sent_by(Rank rank) const;
  std::span<const Block> received_by(Rank rank) const;

  // One cell, as it lies in the sender's input and in the receiver's output. It may be empty.
  Block at_sender(Rank from, Rank to) const;
  Block at_receiver(Rank from, Rank to) const;

  Bytes total_sent(Rank rank) const;
  Bytes total_received(Rank rank) const;

 private:
  std::vector<Block> rows_;
  std::vector<Block> columns_;
  std::vector<std::size_t> row_starts_;
  std::vector<std::size_t> column_starts_;
};

}  // namespace collbench

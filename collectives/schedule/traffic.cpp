#include "collectives/schedule/traffic.hpp"

#include <algorithm>
#include <numeric>

namespace collbench {
namespace {

Bytes total(std::span<const Block> blocks) {
  return blocks.empty() ? 0 : blocks.back().offset + blocks.back().size;
}

Block find_block(std::span<const Block> blocks, Rank peer) {
  const auto found = std::ranges::lower_bound(blocks, peer, {}, &Block::peer);
  if (found == blocks.end()) {
    return {peer, total(blocks), 0};
  }
  return {peer, found->offset, found->peer == peer ? found->size : 0};
}

void pack(std::vector<Block>& blocks, const std::vector<std::size_t>& starts) {
  for (std::size_t rank = 0; rank + 1 < starts.size(); ++rank) {
    for (std::size_t i = starts[rank] + 1; i < starts[rank + 1]; ++i) {
      blocks[i].offset = blocks[i - 1].offset + blocks[i - 1].size;
    }
  }
}

}  // namespace

Traffic::Traffic(int ranks, std::vector<Transfer> transfers)
    : row_starts_(ranks + 1), column_starts_(ranks + 1) {
  std::erase_if(transfers, [](const Transfer& transfer) { return transfer.size == 0; });
  const auto cell = [](const Transfer& transfer) { return std::pair{transfer.from, transfer.to}; };
  if (!std::ranges::is_sorted(transfers, {}, cell)) {
    std::ranges::sort(transfers, {}, cell);
  }
  for (std::size_t i = 0; i < transfers.size(); ++i) {
    const auto [from, to, size] = transfers[i];
    if (i > 0 && cell(transfers[i - 1]) == cell(transfers[i])) {
      rows_.back().size += size;
      continue;
    }
    rows_.push_back({to, 0, size});
    ++row_starts_[from + 1];
    ++column_starts_[to + 1];
  }
  std::partial_sum(row_starts_.begin(), row_starts_.end(), row_starts_.begin());
  std::partial_sum(column_starts_.begin(), column_starts_.end(), column_starts_.begin());

  columns_.resize(rows_.size());
  std::vector<std::size_t> next_in_column = column_starts_;
  for (Rank from = 0; from < ranks; ++from) {
    for (const Block& block : sent_by(from)) {
      columns_[next_in_column[block.peer]++] = {from, 0, block.size};
    }
  }
  pack(rows_, row_starts_);
  pack(columns_, column_starts_);
}

std::vector<Transfer> Traffic::transfers() const {
  std::vector<Transfer> cells;
  cells.reserve(rows_.size());
  for (Rank from = 0; from < ranks(); ++from) {
    for (const Block& block : sent_by(from)) {
      cells.push_back({from, block.peer, block.size});
    }
  }
  return cells;
}

std::span<const Block> Traffic::sent_by(Rank rank) const {
  return {rows_.data() + row_starts_[rank], rows_.data() + row_starts_[rank + 1]};
}

std::span<const Block> Traffic::received_by(Rank rank) const {
  return {columns_.data() + column_starts_[rank], columns_.data() + column_starts_[rank + 1]};
}

Block Traffic::at_sender(Rank from, Rank to) const {
  return find_block(sent_by(from), to);
}

Block Traffic::at_receiver(Rank from, Rank to) const {
  return find_block(received_by(to), from);
}

Bytes Traffic::total_sent(Rank rank) const {
  return total(sent_by(rank));
}

Bytes Traffic::total_received(Rank rank) const {
  return total(received_by(rank));
}

}  // namespace collbench

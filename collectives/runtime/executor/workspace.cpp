#include "collectives/runtime/executor/workspace.hpp"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

namespace collbench {
namespace {

// Between calls a process keeps at most this much, whatever its plans and communicators.
constexpr Bytes max_pooled_bytes = 128 * MiB;

// It never has more blocks than were in use at once, since a new one replaces one that is too
// small.
class BlockPool {
 public:
  using Block = Workspace::Block;

  Block take(Bytes size) {
    const std::lock_guard lock{mutex_};
    if (blocks_.empty()) {
      return {};
    }
    const auto fitting = std::ranges::lower_bound(blocks_, size, {}, &Block::size);
    const auto chosen = std::min(fitting, blocks_.end() - 1);
    Block block = std::move(*chosen);
    blocks_.erase(chosen);
    held_ -= block.size;
    return block;
  }

  void put(Block block) {
    const std::lock_guard lock{mutex_};
    if (held_ + block.size <= max_pooled_bytes) {
      held_ += block.size;
      const auto place = std::ranges::lower_bound(blocks_, block.size, {}, &Block::size);
      blocks_.insert(place, std::move(block));
    }
  }

 private:
  std::mutex mutex_;
  // Smallest first.
  std::vector<Block> blocks_;
  Bytes held_ = 0;
};

// Never destroyed: an application may make calls from its own static destructors.
BlockPool& pool() {
  static BlockPool& only = *new BlockPool;
  return only;
}

}  // namespace

void Workspace::replace_block(Bytes size) {
  release();
  block_ = source_ == Source::pool && size > max_unpooled ? pool().take(size) : Block{};
  if (block_.size < size) {
    block_ = {};
    block_ = {std::make_unique_for_overwrite<std::byte[]>(size), size};
  }
}

void Workspace::return_block() {
  pool().put(std::exchange(block_, {}));
}

}  // namespace collbench

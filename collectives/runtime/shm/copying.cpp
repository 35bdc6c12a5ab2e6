// Broadcast and gather: one rank copies a chunk into its ring while another copies the one before
// it out. The ring stays in cache, so this beats a single copy through the kernel, which pins
// pages.
#include <algorithm>
#include <cstring>

#include "collectives/runtime/shm/within_node.hpp"

namespace collbench {
namespace {

class Copying : public Runnable {
 public:
  Copying(const Problem& problem, ShmRing& ring)
      : ring_{ring},
        size_{problem.bytes},
        chunk_{chunk_size(problem)},
        root_{problem.root},
        is_root_{ring_.rank() == root_},
        in_place_{problem.in_place} {}

 protected:
  ShmRing& ring_;
  Bytes size_;
  Bytes chunk_;
  Rank root_;
  bool is_root_;
  bool in_place_;
};

class Bcast final : public Copying {
 public:
  using Copying::Copying;

  void run(const Call& call) override {
    auto* const message = static_cast<std::byte*>(call.output);
    for (Bytes at = 0; at < size_; at += chunk_) {
      const ShmRing::SlotRange range = ring_.next_slots(std::min(chunk_, size_ - at));
      if (is_root_) {
        ring_.post(range, message + at);
      } else {
        std::memcpy(message + at, ring_.read(root_, range), range.size);
      }
      ring_.finish(range);
    }
    ring_.reclaim_next(is_root_ ? size_ : 0);
  }
};

class Gather final : public Copying {
 public:
  using Copying::Copying;

  void run(const Call& call) override {
    const auto* const block = static_cast<const std::byte*>(call.input);
    auto* const all = static_cast<std::byte*>(call.output);
    for (Bytes at = 0; at < size_; at += chunk_) {
      const ShmRing::SlotRange range = ring_.next_slots(std::min(chunk_, size_ - at));
      if (is_root_) {
        copy_own_block(block, all, at, range.size);
        collect(range, all + at);
      } else {
        ring_.post(range, block + at);
      }
      ring_.finish(range);
    }
    ring_.reclaim_next(is_root_ ? 0 : size_);
  }

 private:
  void copy_own_block(const std::byte* block, std::byte* all, Bytes at, Bytes size) const {
    if (!in_place_) {
      std::memcpy(all + root_ * size_ + at, block + at, size);
    }
  }

  void collect(const ShmRing::SlotRange& range, std::byte* first) const {
    for (Rank rank = 0; rank < ring_.ranks(); ++rank) {
      if (rank != root_) {
        std::memcpy(first + rank * size_, ring_.read(rank, range), range.size);
      }
    }
  }
};

}  // namespace

Prepared shared_bcast(const Problem& problem, ShmRing& ring) {
  return {.runnable = std::make_unique<Bcast>(problem, ring)};
}

Prepared shared_gather(const Problem& problem, ShmRing& ring) {
  return {.runnable = std::make_unique<Gather>(problem, ring)};
}

}  // namespace collbench

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "collectives/runtime/shm/window.hpp"

namespace collbench {

// Carries messages between the ranks of a node. Each rank writes only its own ring of slots, which
// any rank may read.
//
// All ranks take the same slot ranges in the same order, whether or not they write or read in them,
// so a range is the same slots of every ring. Slots are numbered without end: a flag is never
// reset, and calls need no barrier between them. A slot is reused when all have finished its range.
//
// Two release-acquire pairs order everything: `posted` puts a message's writing before its reading,
// and `finished` puts its reading before the next writing of the slot.
class ShmRing {
 public:
  static constexpr Bytes max_message = 64 * KiB;

  struct SlotRange {
    std::int64_t first = 0;
    std::int64_t end = 0;
    Bytes size = 0;
  };

  // Collective over all nodes, each of which gets one. Throws Unsupported on all.
  ShmRing(const Communicator& ranks, const Placement& placement);

  Rank rank() const { return rank_; }
  int ranks() const { return ranks_; }

  // The slots in which each rank may post one message of up to this size, which is not 0.
  SlotRange next_slots(Bytes size) {
    const std::int64_t first = next_slot_;
    next_slot_ += divide_up(size, slot_size);
    return {first, next_slot_, size};
  }

  // As memcpy, which for a short message costs a call and stores to its lines out of order.
  [[gnu::always_inline]] static void copy(std::byte* target, const std::byte* source, Bytes size) {
    Bytes at = 0;
    if (size <= short_message) {
      at = copy_in_steps<cache_line>(target, source, at, size);
      at = copy_in_steps<sizeof(std::uint64_t)>(target, source, at, size);
    }
    if (at < size) {
      std::memcpy(target + at, source + at, size - at);
    }
  }

  // Where to write this rank's message.
  std::byte* write_buffer(const SlotRange& range) {
    if (range.end > writable_end_) [[unlikely]] {
      await_room(range);
    }
    return message_in(*own_slots_, range);
  }

  void post(const SlotRange& range) {
    own_slots_->head(range.first).posted.store(range.end, std::memory_order_release);
  }

  void post(const SlotRange& range, const void* message) {
    std::memcpy(write_buffer(range), message, range.size);
    post(range);
  }

  // Waits for a rank's message, which stays until this rank finishes the range.
  const std::byte* read(Rank writer, const SlotRange& range) const {
    RankSlots& rank_slots = slots_of(writer);
    const Counter& posted = rank_slots.head(range.first).posted;
    const std::byte* const message = message_in(rank_slots, range);
    if (is_worth_prefetching(range.size)) {
      // Its cache misses then overlap with the flag's.
      for (Bytes at = 0; at < range.size; at += cache_line) {
        __builtin_prefetch(message + at);
      }
    }
    for (int poll = 0; poll < eager_polls; ++poll) {
      if (posted.load(std::memory_order_acquire) >= range.end) {
        return message;
      }
    }
    await(posted, range.end);
    return message;
  }

  // This rank reads nothing more of this range or those before it.
  void finish(const SlotRange& range) {
    own_slots_->finished.store(range.end, std::memory_order_release);
  }

  // Collective over the node: whether all ranks say so. It finishes all earlier ranges.
  bool all(bool holds);

  // For the end of a call: takes back the cache lines of this rank's next flag, and of so many
  // bytes of messages, from their last readers. The next call need then not wait for that.
  void reclaim_next(Bytes size);

 private:
  using Counter = std::atomic<std::int64_t>;
  static_assert(Counter::is_always_lock_free, "a lock would not be shared between processes");

  static constexpr Bytes cache_line = 64;
  static constexpr Bytes slot_size = 4 * KiB;
  static constexpr std::uint64_t slots = 64;
  static_assert(2 * max_message <= slots * slot_size, "a rank may have two ranges unfinished");
  static constexpr Bytes tiny_message = cache_line - sizeof(Counter);
  static constexpr Bytes short_message = KiB;
  // About as long as a line takes between distant cores, which a pause would add to.
  static constexpr int eager_polls = 1000;

  // A tiny message travels in its flag's cache line, and a short one in those after it. CPUs fetch
  // lines in pairs.
  struct alignas(2 * cache_line) Head {
    std::byte tiny[tiny_message];
    Counter posted;
    std::byte rest[short_message];
  };

  struct RankSlots {
    // A message that starts in the last slots runs on past them instead of wrapping.
    std::byte bodies[slots * slot_size + max_message];
    Head heads[slots];
    alignas(2 * cache_line) Counter finished;

    // Triangular numbers visit every head with no constant stride. With one, a reader's hardware
    // prefetcher would take the next head from its writer just before it is written.
    Head& head(std::uint64_t slot) {
      const std::uint64_t index = slot % slots;
      return heads[index * (index + 1) / 2 % slots];
    }
  };

  // Asking early for more lines takes them from a writer that has yet to fill them.
  static bool is_worth_prefetching(Bytes size) {
    return size > tiny_message && size <= 2 * cache_line;
  }

  template <Bytes width>
  static Bytes copy_in_steps(std::byte* target, const std::byte* source, Bytes at, Bytes size) {
    for (; at + width <= size; at += width) {
      std::memcpy(target + at, source + at, width);
    }
    return at;
  }

  static std::byte* message_in(RankSlots& rank_slots, const SlotRange& range) {
    if (range.size > short_message) {
      return &rank_slots.bodies[range.first % slots * slot_size];
    }
    Head& head = rank_slots.head(range.first);
    return range.size <= tiny_message ? head.tiny : head.rest;
  }

  RankSlots& slots_of(Rank rank) const { return *reinterpret_cast<RankSlots*>(window_.part(rank)); }
  void await(const Counter& counter, std::int64_t min_value) const;
  void await_room(const SlotRange& range);

  std::int64_t next_slot_ = 0;
  // As far as this rank last saw; looking again costs a cache miss for each rank.
  std::int64_t writable_end_ = slots;
  SharedWindow window_;
  Rank rank_;
  int ranks_;
  RankSlots* own_slots_;
  MPI_Comm communicator_;
};

}  // namespace collbench

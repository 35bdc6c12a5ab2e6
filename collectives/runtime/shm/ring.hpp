#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "collectives/runtime/shm/window.hpp"

namespace collbench {

// Where the ranks of a node leave notes for each other. Each rank writes only its own ring of
// slots, which any rank may read.
//
// All ranks take the same turns in the same order, whether or not they write or read in them, so a
// turn lies in the same slots of every ring. Slots are numbered without end: a flag is never reset,
// and calls need no barrier between them. A slot is used again when all have finished its turn.
//
// Two release-acquire pairs order everything: `posted` puts a note's writing before its reading,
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

  // A turn in which each rank may post one note of up to this size, which is not 0.
  SlotRange next_slots(Bytes size) {
    const std::int64_t first = next_slot_;
    next_slot_ += divide_up(size, slot_size);
    return {first, next_slot_, size};
  }

  // Where to write this rank's note.
  std::byte* draft(const SlotRange& range) {
    if (range.end > writable_end_) [[unlikely]] {
      await_room(range);
    }
    return message_in(*mine_, range);
  }

  void post(const SlotRange& range) {
    mine_->head(range.first).posted.store(range.end, std::memory_order_release);
  }

  void post(const SlotRange& range, const void* message) {
    std::memcpy(draft(range), message, range.size);
    post(range);
  }

  // Waits for a rank's note, which stays until this rank finishes the turn.
  const std::byte* read(Rank author, const SlotRange& range) const {
    RankSlots& rank_slots = slots_of(author);
    const Counter& posted = rank_slots.head(range.first).posted;
    const std::byte* const message = message_in(rank_slots, range);
    if (is_worth_prefetching(range.size)) {
      // Its cache misses then overlap with the flag's.
      for (Bytes at = 0; at < range.size; at += line) {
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

  // This rank reads nothing more of this turn or those before it.
  void finish(const SlotRange& range) {
    mine_->finished.store(range.end, std::memory_order_release);
  }

  // For the end of a call: takes back the cache lines of this rank's next flag, and of a small note
  // of this size, from those who read them a lap ago. The next call need then not wait for that.
  void reclaim_next(Bytes size);

 private:
  using Counter = std::atomic<std::int64_t>;
  static_assert(Counter::is_always_lock_free, "a lock would not be shared between processes");

  static constexpr Bytes line = 64;
  static constexpr Bytes slot_size = 4 * KiB;
  static constexpr std::uint64_t slots = 64;
  static_assert(2 * max_message <= slots * slot_size, "a rank may have two turns unfinished");
  static constexpr Bytes tiny_message = line - sizeof(Counter);
  static constexpr Bytes short_message = KiB;
  // About as long as a line takes between distant cores, which a pause would add to.
  static constexpr int eager_polls = 1000;

  // A tiny note travels in its flag's cache line, and a short one in those after it. CPUs fetch
  // lines in pairs.
  struct alignas(2 * line) Head {
    std::byte tiny[tiny_message];
    Counter posted;
    std::byte rest[short_message];
  };

  struct RankSlots {
    // A note that starts in the last slots runs on past them instead of wrapping.
    std::byte bodies[slots * slot_size + max_message];
    Head heads[slots];
    alignas(2 * line) Counter finished;

    // Triangular numbers visit every head with no constant stride. With one, a reader's hardware
    // prefetcher would take the next head from its writer just before it is written.
    Head& head(std::uint64_t slot) {
      const std::uint64_t place = slot % slots;
      return heads[place * (place + 1) / 2 % slots];
    }
  };

  // A longer note has more lines than a core can ask for at once.
  static bool is_worth_prefetching(Bytes size) { return size > tiny_message && size <= 2 * KiB; }

  static std::byte* message_in(RankSlots& rank_slots, const SlotRange& range) {
    if (range.size > short_message) {
      return &rank_slots.bodies[range.first % slots * slot_size];
    }
    Head& head = rank_slots.head(range.first);
    return range.size <= tiny_message ? head.tiny : head.rest;
  }

  RankSlots& slots_of(Rank rank) const { return *reinterpret_cast<RankSlots*>(window_.part(rank)); }
  void await(const Counter& counter, std::int64_t least) const;
  void await_room(const SlotRange& range);

  std::int64_t next_slot_ = 0;
  // As far as this rank last saw; looking again costs a cache miss for each rank.
  std::int64_t writable_end_ = slots;
  SharedWindow window_;
  Rank rank_;
  int ranks_;
  RankSlots* mine_;
  MPI_Comm communicator_;
};

}  // namespace collbench

#include "collectives/runtime/shm/ring.hpp"

#include <algorithm>
#include <limits>

#include "collectives/runtime/executor/execution.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

// Some microseconds of polling: a call into MPI would delay the end of any shorter wait.
constexpr int polls_per_progress = 512;

void pause_briefly() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

void prefetch_for_writing(const void* address) {
#ifdef __x86_64__
  // The compiler's built-in asks only to read, unless the build names a CPU.
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

}  // namespace

ShmRing::ShmRing(const Communicator& ranks, const Placement& placement)
    : window_{ranks, placement, sizeof(RankSlots)},
      rank_{window_.own_part()},
      ranks_{window_.parts()},
      own_slots_{&slots_of(rank_)},
      communicator_{ranks.messages()->handle()} {
  // Maps the pages of all flags now. Otherwise each of the first calls would take a page fault.
  for (Rank rank = 0; rank < ranks_; ++rank) {
    for (const Head& head : slots_of(rank).heads) {
      await(head.posted, 0);
    }
  }
}

void ShmRing::await(const Counter& counter, std::int64_t min_value) const {
  const int polls = is_oversubscribed() ? 1 : polls_per_progress;
  while (true) {
    for (int i = 0; i < polls; ++i) {
      if (counter.load(std::memory_order_acquire) >= min_value) {
        return;
      }
      pause_briefly();
    }
    make_progress(communicator_);
    Execution::advance_all();
    relax(Time::zero());
  }
}

void ShmRing::await_room(const SlotRange& range) {
  constexpr auto capacity = static_cast<std::int64_t>(slots);
  std::int64_t slowest = std::numeric_limits<std::int64_t>::max();
  for (Rank rank = 0; rank < ranks_; ++rank) {
    const Counter& finished = slots_of(rank).finished;
    await(finished, range.end - capacity);
    slowest = std::min(slowest, finished.load(std::memory_order_acquire));
  }
  writable_end_ = slowest + capacity;
}

bool ShmRing::all(bool holds) {
  const SlotRange votes = next_slots(sizeof(holds));
  post(votes, &holds);
  // Every vote is awaited, so that this is a barrier too.
  for (Rank rank = 0; rank < ranks_; ++rank) {
    holds = *read(rank, votes) != std::byte{0} && holds;
  }
  finish(votes);
  reclaim_next(0);
  return holds;
}

void ShmRing::reclaim_next(Bytes size) {
  prefetch_for_writing(&own_slots_->head(next_slot_).posted);
  if (size > tiny_message) {
    const std::byte* const message = message_in(*own_slots_, {.first = next_slot_, .size = size});
    // A slow reader may not be done with the slots beyond, and would have to fetch them again.
    const Bytes known_free = std::max<Bytes>(writable_end_ - next_slot_, 1) * slot_size;
    for (Bytes at = 0; at < std::min(size, known_free); at += cache_line) {
      prefetch_for_writing(message + at);
    }
  }
}

}  // namespace collbench

#pragma once

#include <algorithm>
#include <vector>

#include "collectives/runtime/shm/rank_blocks.hpp"
#include "collectives/runtime/shm/ring.hpp"

namespace collbench {

// Carries the blocks of any collective through the ring, so that one rank copies a chunk in while
// another reads the one before it. In a round, each rank posts one message with the same chunk of
// every block that it gives, side by side:
//
//   rank 1 of 4, allgather: [for all]        alltoall: [for 0][for 2][for 3]
//
// A rank posts a chunk of all its blocks before it takes that chunk of any, which is what a call in
// place needs.
class Rounds {
 public:
  struct Round {
    ShmRing::SlotRange slots;
    // Where the chunk starts in each block, and its size in the longest.
    Bytes at = 0;
    Bytes size = 0;

    // 0 or less if the block has ended.
    Bytes size_in(Bytes block_size) const { return std::min(size, block_size - at); }
  };

  // Whether a message has room for one element of each block.
  static bool can_carry(const Problem& problem);

  Rounds(const Problem& problem, const RankBlocks& blocks, ShmRing& ring);

  // Gives this rank's blocks, and calls `take` with each round.
  template <class Take>
  [[gnu::always_inline]] void run(const std::byte* input, Take take) {
    if (longest_ == 0) {
      return;
    }
    // Posting a round ahead hides the time that a message takes to arrive.
    Round round = post(input, 0);
    for (Bytes at = chunk_; at < longest_; at += chunk_) {
      const Round next = post(input, at);
      take(round);
      ring_.finish(round.slots);
      round = next;
    }
    take(round);
    ring_.finish(round.slots);
    ring_.reclaim_next(reclaimed_);
  }

  // Waits for another rank's chunk for this one.
  const std::byte* read(Rank source, const Round& round) const {
    const Rank lane = lanes_ == 1 ? 0 : rank_ - (rank_ > source ? 1 : 0);
    return ring_.read(source, round.slots) + lane * round.size;
  }

  Bytes chunk() const { return chunk_; }

 private:
  [[gnu::always_inline]] Round post(const std::byte* input, Bytes at) {
    const Bytes size = std::min(chunk_, longest_ - at);
    const Round round{ring_.next_slots(lanes_ * size), at, size};
    if (!given_.empty()) {
      std::byte* lane = ring_.write_buffer(round.slots);
      for (const Block& block : given_) {
        if (const Bytes length = round.size_in(block.size); length > 0) {
          ShmRing::copy(lane, input + block.offset + at, length);
        }
        lane += size;
      }
      ring_.post(round.slots);
    }
    return round;
  }

  ShmRing& ring_;
  Rank rank_;
  // The chunks in a message.
  int lanes_;
  Bytes longest_;
  Bytes chunk_;
  Bytes reclaimed_ = 0;
  // One for each lane, or none.
  std::vector<Block> given_;
};

}  // namespace collbench

// The collectives that only move blocks, through the ring.
// Cost: one hop, and two copies of each block, which overlap from slot to slot.
#include "collectives/runtime/shm/rounds.hpp"
#include "collectives/runtime/shm/within_node.hpp"

namespace collbench {
namespace {

class Copying final : public Runnable {
 public:
  Copying(const Problem& problem, ShmRing& ring)
      : blocks_{problem, ring.rank()}, rounds_{problem, blocks_, ring} {}

  void run(const Call& call) override {
    const std::byte* const input = blocks_.input_of(call);
    auto* const output = static_cast<std::byte*>(call.output);
    rounds_.run(input, [&](const Rounds::Round& round) {
      // The others' messages are on their way meanwhile.
      if (const Bytes size = round.size_in(blocks_.own_size); size > 0) {
        ShmRing::copy(output + blocks_.own_in_output + round.at,
                      input + blocks_.own_in_input + round.at, size);
      }
      for (const Block& block : blocks_.received) {
        if (const Bytes size = round.size_in(block.size); size > 0) {
          ShmRing::copy(output + block.offset + round.at, rounds_.read(block.peer, round), size);
        }
      }
    });
  }

 private:
  RankBlocks blocks_;
  Rounds rounds_;
};

}  // namespace

std::unique_ptr<Runnable> ring_copy(const Problem& problem, ShmRing& ring) {
  return std::make_unique<Copying>(problem, ring);
}

}  // namespace collbench

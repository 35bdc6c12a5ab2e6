// Long blocks go straight from one rank's buffer to another's, by a copy in the kernel. The ranks
// post their buffers' addresses, copy, and agree that all went well. If not, the ring does it all.
// Cost: two hops, and one system call and one copy for each block.
#include <algorithm>
#include <cstring>

#include "collectives/runtime/shm/rank_blocks.hpp"
#include "collectives/runtime/shm/within_node.hpp"

namespace collbench {
namespace {

// Of a block, how much its source writes. The receiver reads the rest. A source with one block
// writes it, since the block is then in its cache for its own copy too. A broadcast's root has no
// copy of its own to make, so it takes its share of the work.
Bytes written_by_source(const Problem& problem, Bytes block_size) {
  if (problem.spec().input != Input::one_block) {
    return 0;
  }
  return problem.spec().sources == Sources::root ? block_size / problem.ranks : block_size;
}

class SingleCopy final : public Runnable {
 public:
  SingleCopy(const Problem& problem, ShmRing& ring, PeerMemory& peers)
      : ring_{ring},
        peers_{peers},
        blocks_{problem, ring.rank()},
        through_ring_{ring_copy(problem, ring)} {
    const Rank rank = ring.rank();
    for (const auto& [peer, offset, size] : blocks_.sent) {
      writes_.push_back({peer, offset, problem.received_block(rank, peer).offset,
                         written_by_source(problem, size)});
    }
    for (const auto& [peer, offset, size] : blocks_.received) {
      const Bytes written = written_by_source(problem, size);
      reads_.push_back({peer, problem.sent_block(peer, rank).offset + written, offset + written,
                        size - written});
    }
    for (std::vector<Move>* moves : {&writes_, &reads_}) {
      std::erase_if(*moves, [](const Move& move) { return move.size == 0; });
      // Each starts with the rank after it, since the kernel locks the peer's page tables.
      std::stable_partition(moves->begin(), moves->end(),
                            [&](const Move& move) { return move.peer > rank; });
    }
  }

  void run(const Call& call) override {
    if (peers_.is_usable()) {
      const Buffers own{blocks_.input_of(call), static_cast<std::byte*>(call.output)};
      const ShmRing::SlotRange addresses = ring_.next_slots(sizeof(own));
      ring_.post(addresses, &own);
      if (ring_.all(give(own, addresses) && take(own, addresses))) {
        return;
      }
      peers_.give_up();
    }
    through_ring_->run(call);
  }

 private:
  // It stays in a core's cache from the write to the rank's own copy.
  static constexpr Bytes piece = 256 * KiB;

  struct Buffers {
    const std::byte* input;
    std::byte* output;
  };

  struct Move {
    Rank peer;
    Bytes in_input;
    Bytes in_output;
    Bytes size;
  };

  Buffers buffers_of(Rank peer, const ShmRing::SlotRange& addresses) const {
    Buffers buffers{};
    std::memcpy(&buffers, ring_.read(peer, addresses), sizeof(buffers));
    return buffers;
  }

  bool give(const Buffers& own, const ShmRing::SlotRange& addresses) const {
    const Bytes longest = std::max(blocks_.own_size, writes_.empty() ? 0 : writes_[0].size);
    const Bytes step = blocks_.own_size > 0 && !writes_.empty() ? piece : longest;
    for (Bytes at = 0; at < longest; at += step) {
      const Bytes size = std::min(step, longest - at);
      if (blocks_.own_size > 0) {
        std::memcpy(own.output + blocks_.own_in_output + at, own.input + blocks_.own_in_input + at,
                    size);
      }
      for (const Move& move : writes_) {
        std::byte* const target = buffers_of(move.peer, addresses).output + move.in_output;
        if (!peers_.write(move.peer, target + at, own.input + move.in_input + at, size)) {
          return false;
        }
      }
    }
    return true;
  }

  bool take(const Buffers& own, const ShmRing::SlotRange& addresses) const {
    return std::ranges::all_of(reads_, [&](const Move& move) {
      const std::byte* const source = buffers_of(move.peer, addresses).input + move.in_input;
      return peers_.read(move.peer, source, own.output + move.in_output, move.size);
    });
  }

  ShmRing& ring_;
  PeerMemory& peers_;
  RankBlocks blocks_;
  // All are of the rank's one block.
  std::vector<Move> writes_;
  std::vector<Move> reads_;
  std::unique_ptr<Runnable> through_ring_;
};

}  // namespace

std::unique_ptr<Runnable> single_copy(const Problem& problem, ShmRing& ring, PeerMemory& peers) {
  return std::make_unique<SingleCopy>(problem, ring, peers);
}

}  // namespace collbench

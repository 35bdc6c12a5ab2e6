#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "collectives/algorithms/alltoallv/pieces.hpp"
#include "collectives/algorithms/alltoallv/planners.hpp"

namespace collbench {
namespace {

// The phases in which one port is taken.
class PhaseSet {
 public:
  void add(int phase) {
    words_.resize(std::max<std::size_t>(words_.size(), phase / 64 + 1));
    words_[phase / 64] |= std::uint64_t{1} << (phase % 64);
  }

  int first_free_with(const PhaseSet& other) const {
    int index = 0;
    while (~(word(index) | other.word(index)) == 0) {
      ++index;
    }
    return index * 64 + std::countr_one(word(index) | other.word(index));
  }

 private:
  std::uint64_t word(std::size_t index) const { return index < words_.size() ? words_[index] : 0; }

  std::vector<std::uint64_t> words_;
};

struct Turn {
  int phase;
  Rank from;
  Rank to;
};

// A dissemination barrier, entered after the given steps. Returns the steps that end it.
Builder::After wait_for_all(Builder& builder, Builder::After entered) {
  const int ranks = builder.problem().ranks;
  for (int distance = 1; distance < ranks; distance *= 2) {
    builder.send_token((builder.rank() + distance) % ranks, entered);
    entered = {builder.receive_token((builder.rank() - distance + ranks) % ranks, entered)};
  }
  return entered;
}

void build_phases(Builder& builder, const std::vector<Turn>& turns, int phases) {
  const Problem& problem = builder.problem();
  Builder::After done;
  auto turn = turns.begin();
  for (int phase = 0; phase < phases; ++phase) {
    const Builder::After begun = phase == 0 ? done : wait_for_all(builder, done);
    done = begun;
    for (; turn != turns.end() && turn->phase == phase; ++turn) {
      const auto [_, from, to] = *turn;
      done.push_back(from == builder.rank()
                         ? builder.send(to, problem.sent_block(from, to), begun)
                         : builder.receive(from, problem.received_block(from, to), begun));
    }
  }
  copy_own_block(builder);
}

}  // namespace

// Whole blocks, largest first, each join the first phase in which their sender and their receiver
// are free. A barrier separates the phases, so each lasts as long as its largest block.
//
//   phase 1   A ======> X   B ===> Y
//   barrier
//   phase 2                 B ===> Z
//
// Cost: (P - 1)(alpha + m beta) + (P - 2) log P alpha for equal blocks.
// Limits: every rank needs all counts, and a port with a small block idles for the phase's rest.
Plan phases_alltoallv(const Request& request) {
  const int ranks = request.problem.ranks;
  std::vector<Transfer> blocks = request.problem.traffic->transfers();
  std::erase_if(blocks, [](const Transfer& block) { return block.from == block.to; });
  // Ties go by distance, which packs equal blocks into the fewest phases.
  std::ranges::stable_sort(blocks, {}, [&](const Transfer& block) {
    return std::pair{-block.size, block.to - block.from + (block.to < block.from ? ranks : 0)};
  });
  std::vector<PhaseSet> sending(ranks);
  std::vector<PhaseSet> receiving(ranks);
  std::vector<std::vector<Turn>> turns(ranks);
  int count = 0;
  for (const auto [from, to, size] : blocks) {
    const int phase = sending[from].first_free_with(receiving[to]);
    sending[from].add(phase);
    receiving[to].add(phase);
    turns[from].push_back({phase, from, to});
    turns[to].push_back({phase, from, to});
    count = std::max(count, phase + 1);
  }
  return {[turns = std::move(turns), count](Builder& builder) {
            std::vector<Turn> own = turns[builder.rank()];
            std::ranges::stable_sort(own, {}, &Turn::phase);
            build_phases(builder, own, count);
          },
          fmt::format("phases={}", count)};
}

}  // namespace collbench

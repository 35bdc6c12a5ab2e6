// The collectives that reduce. Operands are combined straight out of the ring, always in the order
// x0 op (x1 op (x2 ...)), so the result's bits depend neither on timing nor on who computes it.
// Cost: one hop and (P - 1) m gamma at each receiver, or in slices two hops and about m gamma.
#include <algorithm>
#include <cstring>

#include "collectives/runtime/executor/combine.hpp"
#include "collectives/runtime/shm/rounds.hpp"
#include "collectives/runtime/shm/within_node.hpp"

namespace collbench {
namespace {

using SlotRange = ShmRing::SlotRange;

template <class OperandOf>
void combine_in_order(const Combiner& combine, RankRange sources, OperandOf operand_of,
                      std::byte* result, Bytes size) {
  const std::byte* right = operand_of(sources.end - 1);
  for (Rank rank = sources.end - 2; rank >= sources.first; --rank) {
    combine(operand_of(rank), right, result, size);
    right = result;
  }
  if (right != result) {
    std::memcpy(result, right, size);
  }
}

// Each rank computes all of its own result: one hop, but P operands to read.
class WholeReduction final : public Runnable {
 public:
  WholeReduction(const Problem& problem, ShmRing& ring)
      : blocks_{problem, ring.rank()},
        rounds_{problem, blocks_, ring},
        combine_{problem.element_size},
        rank_{ring.rank()},
        sources_{problem.sources_of(rank_)},
        result_size_{problem.output_size(rank_)} {
    if (blocks_.input_is_in_output) {
      saved_operand_.resize(std::min(result_size_, rounds_.chunk()));
    }
  }

  void run(const Call& call) override {
    const std::byte* const input = blocks_.input_of(call);
    rounds_.run(input, [&](const Rounds::Round& round) {
      const Bytes size = round.size_in(result_size_);
      if (size <= 0) {
        return;
      }
      combine_.select(call);
      const std::byte* own = input + blocks_.own_in_input + round.at;
      if (would_overwrite_own_operand()) {
        std::memcpy(saved_operand_.data(), own, size);
        own = saved_operand_.data();
      }
      const auto operand_of = [&](Rank rank) {
        return rank == rank_ ? own : rounds_.read(rank, round);
      };
      combine_in_order(combine_, sources_, operand_of,
                       static_cast<std::byte*>(call.output) + round.at, size);
    });
  }

 private:
  // In place, the first combine writes the result. It may lie exactly on one of that combine's
  // own operands, or a whole chunk before this rank's.
  bool would_overwrite_own_operand() const {
    if (!blocks_.input_is_in_output || !sources_.contains(rank_)) {
      return false;
    }
    if (blocks_.own_in_input > 0) {
      return blocks_.own_in_input < std::ssize(saved_operand_);
    }
    return sources_.end - 1 - rank_ > (combine_.can_overwrite_left() ? 1 : 0);
  }

  RankBlocks blocks_;
  Rounds rounds_;
  Combiner combine_;
  Rank rank_;
  RankRange sources_;
  Bytes result_size_;
  std::vector<std::byte> saved_operand_;
};

// Each rank computes one slice of every chunk and posts it: two hops, but the work is shared.
class SlicedReduction final : public Runnable {
 public:
  SlicedReduction(const Problem& problem, ShmRing& ring)
      : ring_{ring},
        combine_{problem.element_size},
        size_{problem.bytes},
        element_size_{problem.element_size},
        chunk_{ShmRing::max_message - ShmRing::max_message % element_size_},
        wants_result_{problem.is_receiver(ring.rank())},
        in_place_{problem.is_in_place(ring.rank())} {}

  void run(const Call& call) override {
    combine_.select(call);
    const auto* const input = static_cast<const std::byte*>(in_place_ ? call.output : call.input);
    auto* const output = static_cast<std::byte*>(call.output);
    for (Bytes at = 0; at < size_; at += chunk_) {
      reduce_chunk(input + at, wants_result_ ? output + at : nullptr, std::min(chunk_, size_ - at));
    }
  }

 private:
  // A smaller slice is not worth another rank's cache misses.
  static constexpr Bytes min_slice = KiB;

  void reduce_chunk(const std::byte* input, std::byte* output, Bytes size) {
    const Bytes share = std::max(min_slice, divide_up(size, ring_.ranks()));
    const Bytes slice = std::min(size, divide_up(share, element_size_) * element_size_);
    const Bytes begin = std::min(size, ring_.rank() * slice);
    const Bytes end = std::min(size, begin + slice);

    const SlotRange operands = ring_.next_slots(size);
    std::byte* const message = ring_.write_buffer(operands);
    std::memcpy(message, input, begin);
    std::memcpy(message + end, input + end, size - end);
    ring_.post(operands);

    const SlotRange results = ring_.next_slots(slice);
    if (begin < end) {
      const auto operand_of = [&](Rank rank) {
        return (rank == ring_.rank() ? input : ring_.read(rank, operands)) + begin;
      };
      combine_in_order(combine_, {0, ring_.ranks()}, operand_of, ring_.write_buffer(results),
                       end - begin);
      ring_.post(results);
    }
    for (Rank rank = 0; wants_result_ && rank * slice < size; ++rank) {
      const Bytes at = rank * slice;
      std::memcpy(output + at, ring_.read(rank, results), std::min(slice, size - at));
    }
    ring_.finish(results);
  }

  ShmRing& ring_;
  Combiner combine_;
  Bytes size_;
  Bytes element_size_;
  Bytes chunk_;
  bool wants_result_;
  bool in_place_;
};

bool is_worth_slicing(const Problem& problem) {
  if (problem.spec().input != Input::one_block || problem.spec().sources != Sources::all) {
    return false;
  }
  // What slicing saves a rank in reading must outweigh the second hop.
  constexpr Bytes hop = 8 * KiB;
  constexpr Bytes min_read = 256;
  const bool all_read = !has_root(problem.collective);
  return (problem.ranks - 2) * std::max(problem.bytes, all_read ? min_read : 0) > hop;
}

}  // namespace

Prepared ring_reduction(const Problem& problem, ShmRing& ring) {
  if (is_worth_slicing(problem)) {
    return {.runnable = std::make_unique<SlicedReduction>(problem, ring), .detail = "sliced"};
  }
  return {.runnable = std::make_unique<WholeReduction>(problem, ring), .detail = "whole"};
}

}  // namespace collbench

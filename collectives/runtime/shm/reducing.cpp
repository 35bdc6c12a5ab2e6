// Reduce and allreduce. Operands are combined straight out of the ring, always in the order
// x0 op (x1 op (x2 ...)), so the result's bits depend neither on timing nor on who computes it.
#include <algorithm>
#include <cstring>

#include "collectives/runtime/executor/combine.hpp"
#include "collectives/runtime/shm/within_node.hpp"

namespace collbench {
namespace {

using SlotRange = ShmRing::SlotRange;

class Reducing : public Runnable {
 public:
  Reducing(const Problem& problem, ShmRing& ring, Bytes chunk)
      : ring_{ring},
        combine_{problem.element_size},
        size_{problem.bytes},
        chunk_{std::max(problem.element_size, chunk - chunk % problem.element_size)},
        wants_result_{problem.output_size(ring.rank()) > 0},
        others_want_result_{problem.collective == Collective::allreduce || !wants_result_},
        in_place_{problem.is_in_place(ring.rank())} {}

 protected:
  const std::byte* input_of(const Call& call) const {
    return static_cast<const std::byte*>(in_place_ ? call.output : call.input);
  }

  // Combines the same bytes of every rank's message, with `own` standing for this rank's.
  void combine_operands(const SlotRange& range, Bytes offset, Bytes size, const std::byte* own,
                        std::byte* result) {
    const auto operand = [&](Rank rank) {
      return rank == ring_.rank() ? own : ring_.read(rank, range) + offset;
    };
    const std::byte* right = operand(ring_.ranks() - 1);
    for (Rank rank = ring_.ranks() - 2; rank >= 0; --rank) {
      combine_(operand(rank), right, result, size);
      right = result;
    }
  }

  ShmRing& ring_;
  Combiner combine_;
  Bytes size_;
  Bytes chunk_;
  bool wants_result_;
  bool others_want_result_;
  bool in_place_;
};

// Each rank that wants the result computes all of it: one hop, but P operands to read.
class WholeReduction final : public Reducing {
 public:
  WholeReduction(const Problem& problem, ShmRing& ring)
      : Reducing{problem, ring, chunk_size(problem)} {}

  void run(const Call& call) override {
    combine_.select(call);
    const std::byte* const input = input_of(call);
    auto* const output = static_cast<std::byte*>(call.output);
    // Posting a chunk ahead hides the time that a message takes to arrive.
    SlotRange range = post_chunk(input, 0);
    for (Bytes at = 0; at < size_; at += chunk_) {
      const SlotRange next = at + chunk_ < size_ ? post_chunk(input, at + chunk_) : SlotRange{};
      if (wants_result_) {
        combine_operands(range, 0, range.size, own_operand(range, input + at), output + at);
      }
      ring_.finish(range);
      range = next;
    }
    ring_.reclaim_next(others_want_result_ ? size_ : 0);
  }

 private:
  SlotRange post_chunk(const std::byte* input, Bytes at) {
    const SlotRange range = ring_.next_slots(std::min(chunk_, size_ - at));
    if (others_want_result_) {
      ring_.post(range, input + at);
    }
    return range;
  }

  // In place, the first combine overwrites the operand, so all but its two ranks need a copy.
  const std::byte* own_operand(const SlotRange& range, const std::byte* input) {
    const int ranks_after = ring_.ranks() - 1 - ring_.rank();
    if (!in_place_ || ranks_after <= (combine_.can_overwrite_left() ? 1 : 0)) {
      return input;
    }
    if (!others_want_result_) {
      ring_.post(range, input);
    }
    return ring_.read(ring_.rank(), range);
  }
};

// Each rank computes one slice of every chunk and posts it: two hops, but the work is shared.
class SlicedReduction final : public Reducing {
 public:
  SlicedReduction(const Problem& problem, ShmRing& ring)
      : Reducing{problem, ring, ShmRing::max_message}, element_size_{problem.element_size} {}

  void run(const Call& call) override {
    combine_.select(call);
    const std::byte* const input = input_of(call);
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
      combine_operands(operands, begin, end - begin, input + begin, ring_.write_buffer(results));
      ring_.post(results);
    }
    for (Rank rank = 0; wants_result_ && rank * slice < size; ++rank) {
      const Bytes at = rank * slice;
      std::memcpy(output + at, ring_.read(rank, results), std::min(slice, size - at));
    }
    ring_.finish(results);
  }

  Bytes element_size_;
};

bool is_worth_slicing(const Problem& problem) {
  // What slicing saves a rank in reading must outweigh the second hop.
  constexpr Bytes hop = 8 * KiB;
  constexpr Bytes min_read = 256;
  const bool all_read = problem.collective == Collective::allreduce;
  return (problem.ranks - 2) * std::max(problem.bytes, all_read ? min_read : 0) > hop;
}

}  // namespace

Prepared shared_reduction(const Problem& problem, ShmRing& ring) {
  if (is_worth_slicing(problem)) {
    return {.runnable = std::make_unique<SlicedReduction>(problem, ring), .detail = "sliced"};
  }
  return {.runnable = std::make_unique<WholeReduction>(problem, ring), .detail = "whole"};
}

}  // namespace collbench

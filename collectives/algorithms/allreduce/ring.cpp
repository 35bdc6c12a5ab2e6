#include <algorithm>

#include "collectives/algorithms/allreduce/planners.hpp"
#include "collectives/algorithms/flows/chunks.hpp"
#include "collectives/algorithms/flows/segments.hpp"

namespace collbench {
namespace {

void build_ring(Builder& builder, Bytes segment) {
  const Problem& problem = builder.problem();
  const int ranks = problem.ranks;
  const Rank rank = builder.rank();
  const Range input = builder.unsaved_input();
  if (ranks == 1) {
    builder.copy(input, builder.output());
    return;
  }
  const Chunks chunks{problem.bytes, ranks, problem.element_size};
  const auto each_segment = [&](int round, auto visit) {
    const int index = (rank - round + 2 * ranks) % ranks;
    const Range own = chunks.of(input, index);
    const Segments segments{own.size, segment, problem.element_size};
    for (std::int64_t i = 0; i < segments.count(); ++i) {
      visit(segments.of(own, i), segments.of(chunks.of(builder.output(), index), i));
    }
  };
  Window sends{segments_in_flight};
  Window receives{2 * segments_in_flight};
  // In place, a segment arrives in one of a few slots, since its own place holds this rank's part.
  std::vector<Range> slots;
  std::size_t slots_taken = 0;
  const auto next_slot = [&](Bytes size) {
    if (slots.size() < segments_in_flight) {
      const Bytes longest =
          divide_up(problem.bytes / problem.element_size, ranks) * problem.element_size;
      slots.push_back(builder.scratch(std::min(longest, segment + problem.element_size)));
    }
    return slots[slots_taken++ % segments_in_flight].slice(0, size);
  };
  for (int round = 0; round < 2 * (ranks - 1); ++round) {
    each_segment(round, [&](Range own, Range result) {
      sends.add(builder.send((rank + 1) % ranks, round == 0 ? own : result, {sends.oldest()}));
    });
    each_segment(round + 1, [&](Range own, Range result) {
      const bool is_partial = round < ranks - 1;
      const Range arrival = is_partial && own == result ? next_slot(result.size) : result;
      receives.add(builder.receive((rank + ranks - 1) % ranks, arrival, {receives.oldest()}));
      if (is_partial) {
        builder.combine(own == result ? arrival : own, result);
      }
    });
  }
}

}  // namespace

// Chunk c starts at rank c and goes round the ring twice: first collecting every rank's
// contribution, then as the result. Each rank sends less than two vectors' worth.
//
//   chunk 0 of 4 ranks:   0 -> 1 -> 2 -> 3 -> 0 -> 1 -> 2
//                         \__ combined __/\__ passed on _/
//
// Cost: 2 (P - 1) alpha + (P - 1) / P m (2 beta + gamma), without segments.
// Limits: the operation must be commutative, and the slowest link sets the pace.
Plan ring_allreduce(const Request& request) {
  const Problem& problem = request.problem;
  require_commutative(problem, "each chunk starts at another rank");
  // All chunks go to one peer, so it is the whole vector whose segments must fit the tags.
  const Bytes segment = Segments{problem.bytes, *request.parameters.segment}.size();
  return {[segment](Builder& builder) { build_ring(builder, segment); }};
}

}  // namespace collbench

#include <algorithm>

#include "collectives/algorithms/allgather/planners.hpp"

namespace collbench {

// A rank lines the blocks up from its own on. In round k it gets as many again from the rank 2^k
// after it, and at the end it rotates them into rank order. Rank 1 of 5 holds:
//
//   at first   1
//   round 0    1 2          from rank 2
//   round 1    1 2 3 4      from rank 3
//   round 2    1 2 3 4 0    from rank 0
//
// Cost: log P alpha + (P - 1) m beta, for any P.
// Limits: every rank but 0 needs P m bytes of scratch, and copies them once.
Plan bruck_allgather(const Request& /*request*/) {
  return {[](Builder& builder) {
    const Problem& problem = builder.problem();
    const int ranks = problem.ranks;
    const Rank rank = builder.rank();
    const Range output = builder.output();
    const Range line = rank == 0 ? output : builder.scratch(output.size);
    const Bytes before = problem.share_offset(rank);
    const Bytes rest = output.size - before;
    const auto first_blocks = [&](int count) {
      return rank + count <= ranks ? problem.share_offset(rank + count) - before
                                   : rest + problem.share_offset(rank + count - ranks);
    };
    builder.copy(builder.input(), line.slice(0, first_blocks(1)));
    StepId received = no_step;
    for (int held = 1; held < ranks && output.size > 0; held *= 2) {
      const int count = std::min(held, ranks - held);
      const Range arrival =
          line.slice(first_blocks(held), first_blocks(held + count) - first_blocks(held));
      received = builder.receive((rank + held) % ranks, arrival, {received});
      builder.send((rank - held + ranks) % ranks,
                   held == 1 ? builder.input() : line.slice(0, first_blocks(count)));
    }
    if (rank > 0) {
      builder.copy(line.slice(0, rest), output.slice(before, rest));
      builder.copy(line.slice(rest, before), output.slice(0, before));
    }
  }};
}

}  // namespace collbench

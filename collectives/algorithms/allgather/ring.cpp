#include "collectives/algorithms/allgather/planners.hpp"

namespace collbench {

// In each of P - 1 rounds a rank passes its newest block to the next rank.
//
// Cost: (P - 1)(alpha + m beta).
// Limits: every block crosses nearly every link, so the slowest link sets the pace.
Plan ring_allgather(const Request& /*request*/) {
  return {[](Builder& builder) {
    const Problem& problem = builder.problem();
    const Rank rank = builder.rank();
    const auto behind = [&](int distance) {
      return (rank - distance + problem.ranks) % problem.ranks;
    };
    Range newest = builder.input();
    StepId received = no_step;
    StepId sent = no_step;
    for (int distance = 1; distance < problem.ranks && builder.output().size > 0; ++distance) {
      const Range next = problem.gathered_block(behind(distance));
      received = builder.receive(behind(1), next, {received});
      sent = builder.send((rank + 1) % problem.ranks, newest, {sent});
      newest = next;
    }
    builder.copy(builder.input(), problem.gathered_block(rank));
  }};
}

}  // namespace collbench

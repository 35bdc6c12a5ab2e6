#include "collectives/algorithms/allgather/planners.hpp"
#include "collectives/algorithms/flows/path_flow.hpp"

namespace collbench {
namespace {

void relay_blocks(Builder& builder, const PathFlow& flow) {
  const Problem& problem = builder.problem();
  const Rank rank = builder.rank();
  Window rounds{flow.window()};
  StepId last_arrival = no_step;
  for (const std::vector<PathFlow::Hop>& round : flow.hops_of(problem, rank)) {
    const StepId credit = rounds.oldest();
    for (const auto [owner, from, to, offset, size] : round) {
      const Range block = owner == rank ? builder.input() : problem.received_block(owner, rank);
      if (from != no_rank) {
        last_arrival = builder.receive(from, block.slice(offset, size), {credit});
      }
      if (to != no_rank) {
        builder.send(to, block.slice(offset, size), {owner == rank ? credit : no_step});
      }
    }
    rounds.add(last_arrival);
  }
  builder.copy(builder.input(), problem.received_block(rank, rank));
}

}  // namespace

// Each block is pipelined along its own path, which enters every rack and node once.
//
// Cost: m times the busiest link's max(s, P - s) blocks over its rate, with s ranks below it, plus
// (P - 1) m / segment messages at each rank. Plans in O(P log P).
Plan forest_allgather(const Request& request) {
  const PathFlow flow{request};
  return {[flow](Builder& builder) { relay_blocks(builder, flow); }, flow.detail()};
}

}  // namespace collbench

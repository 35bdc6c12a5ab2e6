#include <algorithm>

#include "collectives/algorithms/flows/path_flow.hpp"
#include "collectives/algorithms/reduce_scatter/planners.hpp"

namespace collbench {
namespace {

constexpr Bytes slot_alignment = alignof(std::max_align_t);

Bytes slot_size(const PathFlow::Hop& hop) {
  const bool passes_through = hop.from != no_rank && hop.to != no_rank;
  return passes_through ? divide_up(hop.size, slot_alignment) * slot_alignment : 0;
}

// Scratch for the segments that pass through in one round. The rounds under way take them in turn.
std::vector<Range> round_buffers(Builder& builder, std::int64_t window,
                                 const std::vector<std::vector<PathFlow::Hop>>& rounds) {
  std::vector<Bytes> sizes(std::min(window + 1, std::ssize(rounds)));
  for (std::size_t index = 0; index < rounds.size(); ++index) {
    Bytes size = 0;
    for (const PathFlow::Hop& hop : rounds[index]) {
      size += slot_size(hop);
    }
    sizes[index % sizes.size()] = std::max(sizes[index % sizes.size()], size);
  }
  std::vector<Range> buffers;
  std::ranges::transform(sizes, std::back_inserter(buffers),
                         [&](Bytes size) { return builder.scratch(size); });
  return buffers;
}

void collect_blocks(Builder& builder, const PathFlow& flow) {
  const Problem& problem = builder.problem();
  const Rank rank = builder.rank();
  const auto rounds = flow.hops_of(problem, rank);
  const std::vector<Range> buffers = round_buffers(builder, flow.window(), rounds);
  Window under_way{flow.window()};
  StepId last_arrival = no_step;
  for (std::size_t index = 0; index < rounds.size(); ++index) {
    const StepId credit = under_way.oldest();
    Bytes used = 0;
    for (const PathFlow::Hop& hop : rounds[index]) {
      const Range own = problem.sent_block(rank, hop.owner).slice(hop.offset, hop.size);
      const Range sum = hop.to == no_rank ? builder.output().slice(hop.offset, hop.size)
                                          : buffers[index % buffers.size()].slice(used, hop.size);
      used += slot_size(hop);
      if (hop.from != no_rank) {
        last_arrival = builder.receive(hop.from, sum, {credit});
        builder.combine(own, sum);
        if (hop.to != no_rank) {
          builder.send(hop.to, sum);
        }
      } else if (hop.to != no_rank) {
        builder.send(hop.to, own, {credit});
      } else {
        builder.copy(own, sum);
      }
    }
    under_way.add(last_arrival);
  }
}

}  // namespace

// Allgather's forest backwards: each block is pipelined towards its owner along a path that leaves
// every rack and node once, and each rank on the way adds its part.
//
// Cost: m times the busiest link's max(s, P - s) blocks over its rate, with s ranks below it, plus
// (P - 1) m / segment messages at each rank. Plans in O(P log P).
// Limits: the operation must be commutative.
Plan forest_reduce_scatter(const Request& request) {
  require_commutative(request.problem, "the paths follow the network and not the ranks");
  const PathFlow flow{request};
  return {[flow](Builder& builder) { collect_blocks(builder, flow); }, flow.detail()};
}

}  // namespace collbench

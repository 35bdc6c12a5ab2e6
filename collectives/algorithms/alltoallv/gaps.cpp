#include <algorithm>

#include "collectives/algorithms/alltoallv/pieces.hpp"
#include "collectives/algorithms/alltoallv/planners.hpp"
#include "collectives/base/random.hpp"

namespace collbench {
namespace {

using Pause = Time (*)(Time gap, std::size_t sends_so_far, Random& random);

// The rank's blocks for others, starting with the next rank's.
std::vector<Block> outgoing(const Traffic& traffic, Rank rank) {
  const auto row = traffic.sent_by(rank);
  std::vector<Block> blocks{row.begin(), row.end()};
  std::erase_if(blocks, [&](const Block& block) { return block.peer == rank; });
  const auto next = std::ranges::upper_bound(blocks, rank, {}, &Block::peer);
  std::rotate(blocks.begin(), next, blocks.end());
  return blocks;
}

// Whole blocks with a pause before each, blind to what the others send. A gap of 0 stands for the
// time that the sender's mean block takes on its link.
Plan with_pauses(const Request& request, Pause pause) {
  return {[pause, asked = std::chrono::microseconds{*request.parameters.gap},
           speeds = request.platform.speeds](Builder& builder) {
    const Problem& problem = builder.problem();
    const Rank rank = builder.rank();
    for (const Block& block : problem.traffic->received_by(rank)) {
      if (block.peer != rank) {
        builder.receive(block.peer, problem.received_block(block.peer, rank));
      }
    }
    const std::vector<Block> blocks = outgoing(*problem.traffic, rank);
    const Bytes total = problem.input_size(rank) - problem.sent_block(rank, rank).size;
    Random random{static_cast<std::uint64_t>(rank)};
    Time start{};
    StepId hold = no_step;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const Time mean = speeds[rank].wire_time(total / std::ssize(blocks));
      start += pause(asked.count() > 0 ? asked : mean, i, random);
      if (start > Time::zero()) {
        hold = builder.hold_until(start, {hold});
      }
      builder.send(blocks[i].peer, problem.sent_block(rank, blocks[i].peer), {hold});
    }
    copy_own_block(builder);
  }};
}

}  // namespace

// Pauses are drawn from 0 to twice the gap, so that senders fall out of step.
//
// Cost: at least P m beta + alpha on average, for equal blocks and the default gap.
// Limits: pauses that happen to be long idle the link, and senders may still meet at a receiver.
Plan backoff_alltoallv(const Request& request) {
  return with_pauses(request, [](Time gap, std::size_t, Random& random) {
    return Time{random.below(2 * gap.count() + 1)};
  });
}

// The first block leaves at once, and each further one a gap after the one before.
//
// Cost: (P - 1)(alpha + m beta) for equal blocks and the default gap.
// Limits: it paces the sender's link only, so it does not protect a receiver that many send to.
Plan fixed_gap_alltoallv(const Request& request) {
  return with_pauses(request, [](Time gap, std::size_t sends_so_far, Random&) {
    return sends_so_far == 0 ? Time::zero() : gap;
  });
}

}  // namespace collbench

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "collectives/algorithms/flows/queues.hpp"
#include "collectives/algorithms/flows/segments.hpp"
#include "collectives/algorithms/gather/planners.hpp"
#include "collectives/model/link_loads.hpp"

namespace collbench {
namespace {

constexpr Bytes smallest_piece = 4 * KiB;
constexpr Bytes largest_piece = 32 * KiB;
// Bounds the root's steps, beyond one piece for each rank.
constexpr std::int64_t max_pieces_at_root = 8192;

// One rank's block, as pieces that leave at even intervals.
struct Sender {
  Segments pieces;
  // Negative where the rank's link is too slow for the first piece to be on time.
  Time first_start{};
  Time interval{};
};

void send_block(Builder& builder, const Sender& sender) {
  for (std::int64_t piece = 0; piece < sender.pieces.count(); ++piece) {
    const Time start = sender.first_start + piece * sender.interval;
    builder.send(builder.problem().root, sender.pieces.of(builder.input(), piece),
                 {start > Time::zero() ? builder.hold_until(start) : no_step});
  }
}

void collect_blocks(Builder& builder, const std::vector<Sender>& senders) {
  const Problem& problem = builder.problem();
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    const Segments& pieces = senders[rank].pieces;
    for (std::int64_t piece = 0; rank != problem.root && piece < pieces.count(); ++piece) {
      builder.receive(rank, pieces.of(problem.gathered_block(rank), piece));
    }
  }
  builder.copy(builder.input(), problem.gathered_block(problem.root));
}

// The traffic over the root's link.
struct Inflow {
  std::vector<Rank> ranks;
  Bytes total = 0;
  // How long the senders would take one after the other.
  Time in_turn{};
};

Inflow inflow_of(const Problem& problem, const Platform& platform) {
  Inflow inflow;
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    const Bytes size = problem.gathered_block(rank).size;
    if (size > 0 && !platform.share_node(rank, problem.root)) {
      inflow.ranks.push_back(rank);
      inflow.total += size;
      inflow.in_turn += platform.path(rank, problem.root).rate.time_for(size);
    }
  }
  return inflow;
}

// The links that several senders share: the root's, and the uplinks. The fullest sets the time.
struct Bottleneck {
  Rate rate;
  Time span{};
};

Bottleneck bottleneck_of(const Problem& problem, const Platform& platform) {
  const Topology topology{platform};
  const std::vector<Bytes> loads = min_link_loads(problem, topology);
  const auto at = [&](LinkId link) {
    return Bottleneck{topology[link].rate, topology[link].rate.time_for(loads[link])};
  };
  Bottleneck fullest = at(topology.node_of(problem.root));
  for (LinkId uplink = topology.nodes(); uplink < topology.link_count(); ++uplink) {
    fullest = std::ranges::max(fullest, at(uplink), {}, &Bottleneck::span);
  }
  return fullest;
}

// On average in_turn / span pieces are under way. They should leave a quarter of the queue free
// for senders that are out of step, none should wait for a handshake, and none should keep the
// root's CPU longer than the link.
Bytes choose_piece(const Request& request, const Inflow& inflow, Bottleneck link, Bytes queue) {
  const RankSpeed& root = request.platform[request.problem.root];
  const Bytes fitting = std::min(Rate::of(queue * 3 / 4, inflow.in_turn).bytes_in(link.span),
                                 request.platform.network_protocol.eager_limit);
  const Bytes needed =
      std::max(link.rate.bytes_in(2 * root.receive_overhead), inflow.total / max_pieces_at_root);
  return static_cast<Bytes>(
      std::max(std::bit_floor<std::uint64_t>(std::clamp(fitting, smallest_piece, largest_piece)),
               std::bit_ceil<std::uint64_t>(needed)));
}

}  // namespace

// Cost: the bytes through the fullest shared link over its rate.
//
// The senders go by their own clocks. Having the root call for each piece would be safer against
// a wrong rate, but stalls its link whenever a round trip outlasts the queue.
Plan saturating_gather(const Request& request) {
  const Problem& problem = request.problem;
  const Platform& platform = request.platform;
  const Bytes asked_queue = *request.parameters.queue;
  const Bytes queue = asked_queue == from_platform ? planned_queue(platform) : asked_queue;
  const Inflow inflow = inflow_of(problem, platform);

  std::vector<Sender> senders;
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    senders.push_back({.pieces = {problem.gathered_block(rank).size, 0}});
  }
  std::string detail = "all at once";
  if (inflow.total > queue) {
    Bottleneck link = bottleneck_of(problem, platform);
    link.span = link.span * 100 / *request.parameters.pace;
    const Bytes asked = *request.parameters.segment;
    const Bytes piece = asked > 0 ? asked : choose_piece(request, inflow, link, queue);
    // Running ahead by the free quarter of the queue keeps the link busy when a sender is late.
    const Time head_start = link.rate.time_for(queue / 4);
    std::int64_t turn = 0;
    for (const Rank rank : inflow.ranks) {
      const Segments pieces{problem.gathered_block(rank).size, piece};
      const Time interval = link.span / pieces.count();
      const Time first_due = interval * ++turn / std::ssize(inflow.ranks);
      const Time under_way = platform.message_time(rank, problem.root, pieces.size());
      senders[rank] = {pieces, first_due - under_way - head_start, interval};
    }
    detail = fmt::format("segment={}", format_bytes(piece));
  }
  const auto build = [senders = std::move(senders)](Builder& builder) {
    if (builder.rank() == builder.problem().root) {
      collect_blocks(builder, senders);
    } else {
      send_block(builder, senders[builder.rank()]);
    }
  };
  return {build, detail};
}

}  // namespace collbench

#include "collectives/calibration/message_costs.hpp"

#include <algorithm>

#include "collectives/calibration/link_probe.hpp"
#include "collectives/calibration/probes.hpp"
#include "collectives/model/platform/topology.hpp"

namespace collbench {
namespace {

constexpr Bytes byte_cost_probe = 12 * KiB;

Time latency_of(const SmallMessageCosts& probed, const Overheads& one, const Overheads& other) {
  const Time overheads = one.send + one.receive + other.send + other.receive;
  return std::max(Time::zero(), (probed.round_trip - overheads) / 2);
}

// Rank 0 or, for those on its node, a rank elsewhere.
Rank reference_for(Rank rank, const Placement& placement) {
  if (placement.nodes() == 1) {
    return rank == 0 ? 1 : 0;
  }
  return placement.leaders[placement.node_of[rank] == 0 ? 1 : 0];
}

// Only sums of two ends can be measured: take the shortest path to be split evenly.
void split_latencies(const std::vector<Time>& paths, const Placement& placement,
                     Platform& platform) {
  const Time nearest_end = std::ranges::min(paths) / 2;
  for (Rank rank = 0; rank < platform.ranks(); ++rank) {
    const Rank reference = reference_for(rank, placement);
    const Time far_end = reference == 0 ? nearest_end : paths[reference] - nearest_end;
    platform.speeds[rank].latency = std::max(nearest_end, paths[rank] - far_end);
  }
}

Time measure_latency(const Communicator& ranks, const Platform& platform, Rank from, Rank to) {
  Time latency{};
  take_turn(ranks, from, to, echo, [&] {
    latency = latency_of(probe_small_messages(ranks, to), platform.overheads(from, to),
                         platform.overheads(to, from));
  });
  rest_until_all_arrive(ranks);
  return ranks.broadcast(latency, from);
}

// The first node below a link that is not below `except`.
LinkId first_node(const Topology& tree, LinkId below, LinkId except) {
  LinkId node = 0;
  while (node < tree.nodes() && (!tree.is_below(node, below) || tree.is_below(node, except))) {
    ++node;
  }
  return node;
}

}  // namespace

std::vector<Time> measure_small_messages(const Communicator& ranks, const Placement& placement,
                                         Platform& platform) {
  SmallMessageCosts mine;
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    const Rank reference = reference_for(rank, placement);
    take_turn(ranks, rank, reference, echo, [&] { mine = probe_small_messages(ranks, reference); });
  }
  rest_until_all_arrive(ranks);
  const std::vector<SmallMessageCosts> costs = ranks.allgather(mine);
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    platform.speeds[rank].send_overhead = costs[rank].send_overhead;
    platform.speeds[rank].receive_overhead = costs[rank].receive_overhead;
    // A train that went at its receiver's pace shows no gap of the sender's.
    const Time receivers_pace = costs[reference_for(rank, placement)].receive_overhead * 5 / 4;
    platform.speeds[rank].gap = costs[rank].gap > receivers_pace ? costs[rank].gap : Time{};
  }
  std::vector<Time> paths;
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    const Rank reference = reference_for(rank, placement);
    paths.push_back(latency_of(costs[rank], platform.overheads(rank, reference),
                               platform.overheads(reference, rank)));
  }
  split_latencies(paths, placement, platform);
  return paths;
}

void measure_uplink_latencies(const Communicator& ranks, const Placement& placement,
                              std::vector<Time> paths, Platform& platform) {
  const Topology tree{platform};
  for (LinkId uplink = tree.nodes(); uplink < tree.link_count(); ++uplink) {
    const LinkId from = first_node(tree, uplink, tree.children(uplink).back());
    const LinkId inside = first_node(tree, tree.children(uplink).back(), from);
    const LinkId outside = first_node(tree, tree[uplink].parent, uplink);
    if (std::max({from, inside, outside}) == tree.nodes()) {
      continue;
    }
    const auto latency_to = [&](LinkId to) {
      return measure_latency(ranks, platform, placement.leaders[from], placement.leaders[to]);
    };
    const Time near = latency_to(inside);
    const auto more_links =
        std::ssize(tree.route(from, outside)) - std::ssize(tree.route(from, inside));
    platform.racks[tree.rack_of(uplink)].latency =
        std::max(Time::zero(), latency_to(outside) - near) /
        std::max<std::ptrdiff_t>(more_links, 1);
  }
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    const Time of_uplinks =
        with_uplinks({}, platform, rank, reference_for(rank, placement)).latency;
    paths[rank] = std::max(Time::zero(), paths[rank] - of_uplinks);
  }
  split_latencies(paths, placement, platform);
}

Path measure_path(const Communicator& ranks, const Platform& platform, Rank from, Rank to) {
  Path path{measure_latency(ranks, platform, from, to)};
  take_turn(ranks, from, to, sink, [&] { path.rate = probe_link(ranks, to); });
  rest_until_all_arrive(ranks);
  return ranks.broadcast(path, from);
}

Overheads with_byte_costs(const Communicator& ranks, const Platform& platform, Rank rank,
                          Rank peer) {
  Overheads costs = platform.overheads(rank, peer);
  const Bytes size =
      std::clamp(platform.protocol(rank, peer).eager_limit, Bytes{1}, byte_cost_probe);
  const auto slope = [&](Time large, Time small) {
    const std::int64_t picoseconds = (large - small).count() * 1000 / size;
    return ByteCost{std::clamp<std::int64_t>(picoseconds, 0, max_byte_cost.picoseconds)};
  };
  take_turn(ranks, rank, peer, echo, [&] {
    const SmallMessageCosts large =
        probe_overheads(ranks, peer, size, platform.path(rank, peer).rate);
    costs.send_per_byte = slope(large.send_overhead, costs.send);
    costs.receive_per_byte = slope(large.receive_overhead, costs.receive);
  });
  return costs;
}

void measure_byte_costs(const Communicator& ranks, const Placement& placement, Platform& platform) {
  Overheads mine;
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    const Rank peer = reference_for(rank, placement);
    const Overheads found = with_byte_costs(ranks, platform, rank, peer);
    mine = rank == ranks.rank() ? found : mine;
  }
  rest_until_all_arrive(ranks);
  const std::vector<Overheads> costs = ranks.allgather(mine);
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    platform.speeds[rank].send_per_byte = costs[rank].send_per_byte;
    platform.speeds[rank].receive_per_byte = costs[rank].receive_per_byte;
  }
}

}  // namespace collbench

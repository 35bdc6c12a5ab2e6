#include "collectives/calibration/calibration.hpp"

#include <algorithm>

#include "collectives/calibration/link_probe.hpp"
#include "collectives/calibration/probes.hpp"
#include "collectives/calibration/protocol_probes.hpp"
#include "collectives/model/platform/nodes.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

// So many slow nodes together can fill the link of one that is this many times faster.
constexpr int max_sinks = 16;
constexpr int few_nodes = 6;
// Stays in cache, as a pipeline's segments do.
constexpr Bytes combine_probe = 64 * KiB;
constexpr Bytes byte_cost_probe = 12 * KiB;

// Runs `lead` on the leader and `follow` on the follower. Others pass straight through.
template <class Lead>
void take_turn(const Communicator& ranks, Rank leader, Rank follower,
               void (*follow)(const Communicator&, Rank), Lead lead) {
  if (ranks.rank() == follower) {
    send_signal(ranks, leader);
    follow(ranks, leader);
  } else if (ranks.rank() == leader) {
    await_signal(ranks, follower);
    lead();
    release(ranks, follower);
  }
}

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

void measure_small_messages(const Communicator& ranks, const Placement& placement,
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
  // Only sums of two ends can be measured: take the shortest path to be split evenly.
  const Time nearest_end = std::ranges::min(paths) / 2;
  for (Rank rank = ranks.size() - 1; rank >= 0; --rank) {
    const Rank reference = reference_for(rank, placement);
    const Time far_end = reference == 0 ? nearest_end : paths[reference] - nearest_end;
    platform.speeds[rank].latency = std::max(nearest_end, paths[rank] - far_end);
  }
}

Path measure_path(const Communicator& ranks, const Platform& platform, Rank from, Rank to) {
  Path path;
  take_turn(ranks, from, to, echo, [&] {
    path.latency = latency_of(probe_small_messages(ranks, to), platform.overheads(from, to),
                              platform.overheads(to, from));
  });
  take_turn(ranks, from, to, sink, [&] { path.rate = probe_link(ranks, {to}); });
  rest_until_all_arrive(ranks);
  return ranks.broadcast(path, from);
}

// The slopes from the overheads of a word to those of a message that is still sent eagerly.
// Only `rank` gets them.
Overheads with_byte_costs(const Communicator& ranks, const Platform& platform, Rank rank,
                          Rank peer) {
  Overheads costs = platform.overheads(rank, peer);
  const Bytes size =
      std::clamp(platform.protocol(rank, peer).eager_limit, Bytes{1}, byte_cost_probe);
  const auto slope = [&](Time large, Time small) {
    return ByteCost{std::max(Time::zero(), large - small).count() * 1000 / size};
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

void measure_within_node(const Communicator& ranks, const Placement& placement,
                         Platform& platform) {
  Rank peer = 0;
  while (peer < ranks.size() && placement.leaders[placement.node_of[peer]] == peer) {
    ++peer;
  }
  if (peer == ranks.size()) {
    return;
  }
  const Rank leader = placement.leaders[placement.node_of[peer]];
  // The ranks' own overheads are then the network's.
  if (placement.nodes() > 1) {
    SmallMessageCosts costs;
    take_turn(ranks, leader, peer, echo, [&] { costs = probe_small_messages(ranks, peer); });
    rest_until_all_arrive(ranks);
    platform.node_overheads =
        ranks.broadcast(Overheads{costs.send_overhead, costs.receive_overhead, costs.gap}, leader);
  }
  platform.within_node = measure_path(ranks, platform, leader, peer);
  platform.node_protocol = probe_protocol(ranks, leader, peer, platform.within_node);
  if (platform.node_overheads) {
    const Overheads costs = with_byte_costs(ranks, platform, leader, peer);
    rest_until_all_arrive(ranks);
    platform.node_overheads = ranks.broadcast(costs, leader);
  }
}

// All nodes run one library, and the fastest two show its protocol soonest.
Protocol measure_network_protocol(const Communicator& ranks, const Placement& placement,
                                  const Platform& platform) {
  if (placement.nodes() == 1) {
    return platform.node_protocol;
  }
  std::vector<Rank> leaders = placement.leaders;
  std::ranges::stable_sort(leaders, std::greater{}, [&](Rank rank) { return platform[rank].link; });
  return probe_protocol(ranks, leaders[0], leaders[1], platform.path(leaders[0], leaders[1]));
}

// The slowest link shows it best.
Bytes measure_burst(const Communicator& ranks, const Placement& placement,
                    const std::vector<Rate>& links) {
  const auto slowest = std::ranges::min_element(links) - links.begin();
  const Rank from = placement.leaders[slowest];
  const Rank to = placement.leaders[slowest == 0 ? 1 : 0];
  Bytes burst = 0;
  take_turn(ranks, from, to, sink, [&] { burst = probe_burst(ranks, to, links[slowest]); });
  rest_until_all_arrive(ranks);
  return ranks.broadcast(burst, from);
}

// Ranks that share cores have no CPU speed of their own: what each measured depends on whether it
// happened to sit on its peer's core.
template <class Value>
void give_all_the_median(Platform& platform, Value RankSpeed::*field) {
  std::vector<RankSpeed> sorted = platform.speeds;
  std::ranges::sort(sorted, {}, field);
  for (RankSpeed& speed : platform.speeds) {
    speed.*field = sorted[sorted.size() / 2].*field;
  }
}

}  // namespace

std::vector<Rate> measure_links(const Communicator& ranks, const Placement& placement) {
  const int nodes = placement.nodes();
  Rate mine;
  for (int node = 0; node < nodes; ++node) {
    std::vector<Rank> sinks;
    for (int i = 1; i < nodes && i <= max_sinks; ++i) {
      sinks.push_back(placement.leaders[(node + i) % nodes]);
    }
    // The next node is a sink of this one, so it starts when this one is done.
    if (ranks.rank() == placement.leaders[node]) {
      mine = probe_link(ranks, sinks);
      for (const Rank follower : sinks) {
        release(ranks, follower);
      }
    } else if (std::ranges::find(sinks, ranks.rank()) != sinks.end()) {
      (nodes > few_nodes ? sink_among_many : sink)(ranks, placement.leaders[node]);
    }
  }
  rest_until_all_arrive(ranks);
  const std::vector<Rate> by_rank = ranks.allgather(mine);
  std::vector<Rate> links;
  for (const Rank leader : placement.leaders) {
    links.push_back(by_rank[leader]);
  }
  return links;
}

Platform calibrate(const Communicator& communicator, const Placement& placement) {
  const Communicator ranks = communicator.private_copy();
  Platform platform = nominal_platform(ranks.size());
  platform.node_kind = describe_node_kind(ranks, placement);
  const std::vector<Time> combining = ranks.allgather(probe_combine(combine_probe));
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    platform.speeds[rank].combine = Rate::of(combine_probe, combining[rank]);
    platform.speeds[rank].node = placement.node_of[rank];
  }
  if (ranks.size() == 1) {
    return platform;
  }
  measure_small_messages(ranks, placement, platform);
  if (is_oversubscribed()) {
    give_all_the_median(platform, &RankSpeed::send_overhead);
    give_all_the_median(platform, &RankSpeed::receive_overhead);
    give_all_the_median(platform, &RankSpeed::gap);
    give_all_the_median(platform, &RankSpeed::latency);
    give_all_the_median(platform, &RankSpeed::combine);
  }
  measure_within_node(ranks, placement, platform);
  std::vector<Rate> links{platform.within_node.rate};
  if (placement.nodes() > 1) {
    links = measure_links(ranks, placement);
    platform.burst = measure_burst(ranks, placement, links);
  }
  for (RankSpeed& speed : platform.speeds) {
    speed.link = links[speed.node];
  }
  platform.network_protocol = measure_network_protocol(ranks, placement, platform);
  measure_byte_costs(ranks, placement, platform);
  if (is_oversubscribed()) {
    give_all_the_median(platform, &RankSpeed::send_per_byte);
    give_all_the_median(platform, &RankSpeed::receive_per_byte);
  }
  return platform;
}

std::optional<Bytes> measure_port_queue(const Communicator& ranks, const Platform& platform) {
  std::vector<Node> nodes = nodes_of(platform);
  if (nodes.size() < 3 || time_is_simulated()) {
    return std::nullopt;
  }
  std::ranges::stable_sort(nodes, {}, &Node::link);
  std::vector<Rank> senders;
  for (std::size_t node = nodes.size() - 1; node > 0 && senders.size() < max_sinks; --node) {
    senders.push_back(nodes[node].ranks[0]);
  }
  return probe_port_queue(ranks, nodes[0].ranks[0], senders, nodes[0].link);
}

std::vector<Path> measure_pairs(const Communicator& ranks, const Platform& platform) {
  std::vector<Path> pairs;
  for (Rank from = 0; from < ranks.size(); ++from) {
    for (Rank to = 0; to < ranks.size(); ++to) {
      pairs.push_back(from == to ? platform.within_node : measure_path(ranks, platform, from, to));
    }
  }
  return pairs;
}

UnthrottledCosts measure_unthrottled(const Communicator& ranks) {
  UnthrottledCosts costs;
  for (Bytes size = 0; size <= largest_probe; size = std::max(4 * size, Bytes{64})) {
    costs.message.points.push_back({size, Time{1}});
    costs.combine.points.push_back({size, ranks.is_first() ? probe_combine(size) : Time{}});
  }
  if (ranks.size() > 1) {
    take_turn(ranks, 0, 1, echo, [&] {
      for (auto& [size, time] : costs.message.points) {
        time = probe_message(ranks, 1, size);
      }
    });
    rest_until_all_arrive(ranks);
  }
  // Noise only adds time, and no size costs more than a larger one.
  for (CostCurve* curve : {&costs.message, &costs.combine}) {
    for (std::size_t i = curve->points.size() - 1; i > 0; --i) {
      curve->points[i - 1].time = std::min(curve->points[i - 1].time, curve->points[i].time);
    }
  }
  return {{ranks.broadcast_list(costs.message.points)},
          {ranks.broadcast_list(costs.combine.points)}};
}

Platform unthrottled_platform(const UnthrottledCosts& costs, int ranks) {
  // The best rate at any size, so that bounds from it hold at all sizes.
  const auto peak = [](const CostCurve& curve) {
    Rate best;
    for (const auto& [size, time] : curve.points) {
      best = std::max(best, Rate::of(size, time));
    }
    return best;
  };
  Platform platform = nominal_platform(ranks);
  for (RankSpeed& speed : platform.speeds) {
    speed.send_overhead = speed.receive_overhead = costs.message(0) / 2;
    speed.latency = {};
    speed.link = peak(costs.message);
    speed.combine = peak(costs.combine);
  }
  return platform;
}

}  // namespace collbench

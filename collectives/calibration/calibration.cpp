#include "collectives/calibration/calibration.hpp"

#include <algorithm>
#include <cstdlib>

#include "collectives/base/text.hpp"
#include "collectives/calibration/message_costs.hpp"
#include "collectives/calibration/mpi_flow_probe.hpp"
#include "collectives/calibration/probes.hpp"
#include "collectives/calibration/protocol_probes.hpp"
#include "collectives/calibration/queue_probe.hpp"
#include "collectives/calibration/racks/discovery.hpp"
#include "collectives/calibration/racks/link_rates.hpp"
#include "collectives/calibration/racks/slurm_hint.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

void measure_within_node(const Communicator& ranks, const Placement& placement, Platform& platform,
                         Effort effort) {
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
  platform.node_protocol = probe_protocol(ranks, leader, peer, platform.within_node, effort);
  if (platform.node_overheads) {
    const Overheads costs = with_byte_costs(ranks, platform, leader, peer);
    rest_until_all_arrive(ranks);
    platform.node_overheads = ranks.broadcast(costs, leader);
  }
}

// All nodes run one library, and the fastest two show its protocol soonest.
Protocol measure_network_protocol(const Communicator& ranks, const Placement& placement,
                                  const Platform& platform, Effort effort) {
  if (placement.nodes() == 1) {
    return platform.node_protocol;
  }
  std::vector<Rank> leaders = placement.leaders;
  std::ranges::stable_sort(leaders, std::greater{}, [&](Rank rank) { return platform[rank].link; });
  return probe_protocol(ranks, leaders[0], leaders[1], platform.path(leaders[0], leaders[1]),
                        effort);
}

// The slowest link shows it best, on its fastest way to another node.
Bytes measure_burst(const Communicator& ranks, const Placement& placement,
                    const Platform& platform) {
  std::vector<Rank> others = placement.leaders;
  const Rank from = std::ranges::min(others, {}, [&](Rank rank) { return platform[rank].link; });
  std::erase(others, from);
  const auto rate_to = [&](Rank rank) { return platform.path(from, rank).rate; };
  const Rank to = std::ranges::max(others, {}, rate_to);
  Bytes burst = 0;
  take_turn(ranks, from, to, sink, [&] { burst = probe_burst(ranks, to, rate_to(to)); });
  rest_until_all_arrive(ranks);
  return ranks.broadcast(burst, from);
}

std::vector<Nodes> slurm_hint(const Communicator& ranks, const Placement& placement) {
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return std::string{value == nullptr ? "" : value};
  };
  std::string mine;
  if (placement.leaders[placement.node_of[ranks.rank()]] == ranks.rank()) {
    mine = switches_in(variable("SLURM_TOPOLOGY_ADDR"), variable("SLURM_TOPOLOGY_ADDR_PATTERN"));
    std::erase(mine, '\n');
    mine += '\n';
  }
  if (!ranks.any(mine.size() > 1)) {
    return {};
  }
  std::vector<std::string> switches = split(ranks.allgatherv(mine), '\n');
  switches.resize(placement.nodes());
  return nodes_by_switch(switches);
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

Platform calibrate(const Communicator& ranks, const Placement& placement, Effort effort,
                   Directions directions) {
  return calibrate_on(ranks.private_copy(), placement, effort, directions);
}

Platform calibrate_on(const Communicator& ranks, const Placement& placement, Effort effort,
                      Directions directions) {
  Platform platform = nominal_platform(ranks.size());
  platform.node_kind = describe_node_kind(ranks, placement);
  // Linux schedules the ranks of a single node in another way than a replay does.
  if (placement.nodes() > 1) {
    platform.shared_cores = count_shared_cores(ranks);
  }
  const std::vector<Time> combining = ranks.allgather(probe_combine(combine_probe));
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    platform.speeds[rank].combine = Rate::of(combine_probe, combining[rank]);
    platform.speeds[rank].node = placement.node_of[rank];
  }
  if (ranks.size() == 1) {
    return platform;
  }
  const std::vector<Time> paths = measure_small_messages(ranks, placement, platform);
  if (is_oversubscribed()) {
    give_all_the_median(platform, &RankSpeed::send_overhead);
    give_all_the_median(platform, &RankSpeed::receive_overhead);
    give_all_the_median(platform, &RankSpeed::gap);
    give_all_the_median(platform, &RankSpeed::latency);
    give_all_the_median(platform, &RankSpeed::combine);
  }
  measure_within_node(ranks, placement, platform, effort);
  for (RankSpeed& speed : platform.speeds) {
    speed.link = platform.within_node.rate;
  }
  if (placement.nodes() > 1) {
    const std::vector<Nodes> hint = slurm_hint(ranks, placement);
    MpiFlowProbe probe{ranks, platform, effort, directions};
    platform = with_links(platform, discover_network(probe, placement.nodes(), hint));
    if (!is_oversubscribed()) {
      measure_uplink_latencies(ranks, placement, paths, platform);
    }
    platform.burst = measure_burst(ranks, placement, platform);
  }
  platform.network_protocol = measure_network_protocol(ranks, placement, platform, effort);
  if (effort == Effort::full) {
    measure_byte_costs(ranks, placement, platform);
  }
  if (is_oversubscribed()) {
    give_all_the_median(platform, &RankSpeed::send_per_byte);
    give_all_the_median(platform, &RankSpeed::receive_per_byte);
  }
  platform.port_queue = measure_port_queue(ranks, platform);
  return platform;
}

Platform measure_links(const Communicator& ranks, Platform known) {
  if (known.nodes() == 1) {
    return known;
  }
  MpiFlowProbe probe{ranks, known};
  NetworkMap map = map_of(known);
  measure_node_rates(probe, map);
  measure_uplink_rates(probe, map);
  for (RankSpeed& speed : known.speeds) {
    speed.link = Rate::of_mbit(map.node_mbit[speed.node]);
  }
  for (std::size_t rack = 0; rack < known.racks.size(); ++rack) {
    known.racks[rack].uplink = Rate::of_mbit(map.cuts[rack].mbit);
  }
  return known;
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

}  // namespace collbench

#include "harness/testbed/cluster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "collectives/base/errors.hpp"
#include "collectives/model/platform/topology.hpp"

namespace collbench {
namespace {

constexpr double max_slow_factor = 1000;
// 1448 bytes of TCP payload in an Ethernet frame of 1514.
constexpr double tcp_payload_share = 0.956;
constexpr Rate free_combining{1'000'000'000'000};

std::vector<double> per_node(const std::vector<double>& values, int nodes) {
  std::vector<double> repeated;
  for (int node = 0; node < nodes; ++node) {
    repeated.push_back(values[node % values.size()]);
  }
  return repeated;
}

// Moves `worst` to `best * ratio`, and the others in proportion on a log scale.
void stretch(std::vector<double>& values, double best, double worst, double ratio) {
  for (double& value : values) {
    value = best * std::pow(ratio, std::log(value / best) / std::log(worst / best));
  }
}

int place_of(int number, const std::vector<int>& ascending) {
  return static_cast<int>(std::ranges::lower_bound(ascending, number) - ascending.begin());
}

Platform with_racks(Platform platform, const Cluster& cluster, double payload_share, Time latency) {
  const std::vector<int> numbers = cluster.rack_numbers();
  if (numbers.empty()) {
    return platform;
  }
  for (const int number : numbers) {
    platform.racks.push_back(
        {Rate::of_mbit(cluster.uplink_mbit_of(number) * payload_share), latency});
  }
  for (RankSpeed& speed : platform.speeds) {
    speed.rack = place_of(cluster.rack_of(speed.node), numbers);
  }
  return without_idle_racks(std::move(platform));
}

}  // namespace

std::vector<int> Cluster::rack_numbers() const {
  const std::set<int> numbers(rack.begin(), rack.end());
  return {numbers.begin(), numbers.end()};
}

double Cluster::uplink_mbit_of(int rack_number) const {
  return uplink_mbit[place_of(rack_number, rack_numbers()) % uplink_mbit.size()];
}

Cluster with_uplink_rate(Cluster cluster, double mbit) {
  if (cluster.rack.empty()) {
    throw InputError(
        fmt::format("the cluster {} has no uplinks to set: give one with racks, such as racks16",
                    cluster.name));
  }
  if (!(mbit >= min_link_mbit && mbit <= max_link_mbit)) {
    throw InputError(fmt::format("the uplink rate {} is not a number of Mbit/s from {} to {}", mbit,
                                 min_link_mbit, max_link_mbit));
  }
  cluster.uplink_mbit = {mbit};
  return cluster;
}

Cluster with_slow_factor(Cluster cluster, double factor) {
  if (!(factor >= 1 && factor <= max_slow_factor)) {
    throw InputError(
        fmt::format("the slow factor {} is not a number from 1 to {}", factor, max_slow_factor));
  }
  if (!cluster.receive_mbit.empty()) {
    throw InputError("a slow factor cannot be applied to a cluster with 'receive_mbit'");
  }
  bool overheads_differ = false;
  for (auto* overheads : {&cluster.send_overhead_us, &cluster.receive_overhead_us}) {
    *overheads = per_node(*overheads, cluster.nodes());
    const auto [least, most] = std::ranges::minmax(*overheads);
    if (least > 0 && least < most) {
      stretch(*overheads, least, most, factor);
      overheads_differ = true;
    }
  }
  cluster.link_mbit = per_node(cluster.link_mbit, cluster.nodes());
  const auto [slowest, fastest] = std::ranges::minmax(cluster.link_mbit);
  if (slowest < fastest) {
    stretch(cluster.link_mbit, fastest, slowest, 1 / factor);
  } else if (!overheads_differ) {
    cluster.link_mbit.back() /= factor;
  }
  if (std::ranges::min(cluster.link_mbit) < min_link_mbit * 0.999) {
    throw InputError(fmt::format("the slow factor {} takes a link under the limit of {} Mbit/s",
                                 factor, min_link_mbit));
  }
  return cluster;
}

Platform simulated_platform(const Cluster& cluster) {
  const std::vector<double> sends = per_node(cluster.send_overhead_us, cluster.nodes());
  const std::vector<double> receives = per_node(cluster.receive_overhead_us, cluster.nodes());
  const std::vector<double> latencies = per_node(cluster.latency_us, cluster.nodes());
  Platform platform;
  for (Rank rank = 0; rank < cluster.ranks; ++rank) {
    const int node = rank / cluster.ranks_per_node;
    platform.speeds.push_back({.send_overhead = from_us(sends[node]),
                               .receive_overhead = from_us(receives[node]),
                               .latency = from_us(latencies[node] / 2),
                               .link = Rate::of_mbit(cluster.link_mbit_of(node)),
                               .combine = free_combining,
                               .node = node});
  }
  return with_racks(std::move(platform), cluster, 1, from_us(std::ranges::min(latencies) / 2));
}

Platform lab_platform(const Cluster& cluster) {
  Platform platform{.burst = lab_burst};
  for (Rank rank = 0; rank < cluster.ranks; ++rank) {
    const int node = rank / cluster.ranks_per_node;
    platform.speeds.push_back(
        // The faster direction keeps every bound true.
        {.link = Rate::of_mbit(std::max(cluster.link_mbit_of(node), cluster.receive_mbit_of(node)) *
                               tcp_payload_share),
         .combine = free_combining,
         .node = node});
  }
  return with_racks(std::move(platform), cluster, tcp_payload_share, Time{});
}

std::vector<double> relative_speeds(const Platform& platform) {
  const auto overhead_us = [](const RankSpeed& speed) {
    return to_us(speed.send_overhead + speed.receive_overhead);
  };
  const double fastest_mbit = std::ranges::max(platform.speeds, {}, &RankSpeed::link).link.mbit();
  const double min_us = overhead_us(std::ranges::min(platform.speeds, {}, overhead_us));
  std::vector<double> speeds;
  for (const RankSpeed& speed : platform.speeds) {
    speeds.push_back(
        std::min(speed.link.mbit() / fastest_mbit, min_us > 0 ? min_us / overhead_us(speed) : 1));
  }
  return speeds;
}

}  // namespace collbench

#include "harness/testbed/cluster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectives/base/errors.hpp"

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

}  // namespace

Cluster with_slow_factor(Cluster cluster, double factor) {
  if (!(factor >= 1 && factor <= max_slow_factor)) {
    throw InputError(
        fmt::format("the slow factor {} is not a number from 1 to {}", factor, max_slow_factor));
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
  Platform platform;
  for (Rank rank = 0; rank < cluster.ranks; ++rank) {
    const int node = rank / cluster.ranks_per_node;
    platform.speeds.push_back({.send_overhead = from_us(sends[node]),
                               .receive_overhead = from_us(receives[node]),
                               .latency = from_us(cluster.latency_us / 2),
                               .link = Rate::of_mbit(cluster.link_mbit_of(node)),
                               .combine = free_combining,
                               .node = node});
  }
  return platform;
}

Platform lab_platform(const Cluster& cluster) {
  Platform platform{.burst = lab_burst};
  for (Rank rank = 0; rank < cluster.ranks; ++rank) {
    const int node = rank / cluster.ranks_per_node;
    platform.speeds.push_back(
        {.link = Rate::of_mbit(cluster.link_mbit_of(node) * tcp_payload_share),
         .combine = free_combining,
         .node = node});
  }
  return platform;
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

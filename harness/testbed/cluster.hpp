#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "collectives/model/platform/platform.hpp"

namespace collbench {

inline constexpr int max_cluster_ranks = 2048;
inline constexpr double min_link_mbit = 0.1;
inline constexpr double max_link_mbit = 1e6;

// Nodes on one switch or in racks, as the lab and the simulator build them. Each list is repeated
// over the nodes, so a cluster has the same mix at any size.
struct Cluster {
  std::string name;
  int ranks = 0;
  int ranks_per_node = 1;
  // The line rate, in each direction.
  std::vector<double> link_mbit;
  // What the switch holds for one port before it drops packets. Only the lab has queues.
  std::vector<Bytes> port_queue{4 * MiB};
  // From node to node, of which each end has half of its own. Only the simulator sets this and the
  // overheads.
  std::vector<double> latency_us{10};
  std::vector<double> send_overhead_us{1};
  std::vector<double> receive_overhead_us{1};
  // Empty for one switch. Each rack has a switch of its own, joined to the top one by an uplink.
  std::vector<int> rack;
  // Line rates, repeated over rack_numbers(). An uplink has the least latency and the deepest
  // queue.
  std::vector<double> uplink_mbit;
  // In the lab, the line rate towards the node. Empty: as link_mbit.
  std::vector<double> receive_mbit;

  int nodes() const { return static_cast<int>(divide_up(ranks, ranks_per_node)); }
  double link_mbit_of(int node) const { return link_mbit[node % link_mbit.size()]; }
  double receive_mbit_of(int node) const {
    return receive_mbit.empty() ? link_mbit_of(node) : receive_mbit[node % receive_mbit.size()];
  }
  Bytes port_queue_of(int node) const { return port_queue[node % port_queue.size()]; }
  Bytes deepest_queue() const { return std::ranges::max(port_queue); }
  int rack_of(int node) const { return rack.empty() ? no_rack : rack[node % rack.size()]; }
  // Ascending, each once.
  std::vector<int> rack_numbers() const;
  double uplink_mbit_of(int rack_number) const;

  bool operator==(const Cluster&) const = default;
};

// Keeps the fastest nodes and makes the slowest `factor` times slower than them, in whatever the
// nodes differ in; those between keep their place on a log scale. Where all nodes are alike, it
// slows the last one's link. Throws InputError.
Cluster with_slow_factor(Cluster cluster, double factor);

// Gives every uplink this line rate. Throws InputError.
Cluster with_uplink_rate(Cluster cluster, double mbit);

// Exactly as described. Combining is free, since the simulator does not time computation.
Platform simulated_platform(const Cluster& cluster);
// TCP payload rates and the token bucket. Overheads and latency are the machine's, so count as 0.
Platform lab_platform(const Cluster& cluster);
inline constexpr Bytes lab_burst = 16 * KiB;

// Each rank's link over the fastest, or the least overhead over its own if that is less.
std::vector<double> relative_speeds(const Platform& platform);

}  // namespace collbench

#pragma once

#include <cstdint>
#include <string>

#include "harness/testbed/cluster.hpp"

namespace collbench {

inline constexpr int max_lab_nodes = 128;
inline constexpr int max_lab_ranks = 256;
inline const std::string switch_host = "switch";

std::string node_host(int node);

// Turns the current network namespace into a switch, and joins a new host to it for each node:
//
//   node0: eth0 --[token bucket, deep queue]--> port0 of the bridge
//          eth0 <--[token bucket, port queue]-- port0
void build_network(const Cluster& cluster);

// Over all ports, since the network was built.
struct SwitchCounters {
  Bytes sent = 0;
  std::int64_t dropped_packets = 0;
};
// Works from every host of the lab.
SwitchCounters read_switch_counters();

}  // namespace collbench

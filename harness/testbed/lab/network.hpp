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
//
// A rack is a bridge of its own, whose uplink has a token bucket and a port queue at each end:
//
//   rack0: up0 <--> down0 of the top bridge
void build_network(const Cluster& cluster);

// The kernel's handle for the queues of uplinks.
inline constexpr unsigned uplink_queue_handle = 2;

// Since the network was built.
struct SwitchCounters {
  // To the nodes, so a packet counts once however many switches it passes.
  Bytes sent = 0;
  // At all ports, those of uplinks too.
  std::int64_t dropped_packets = 0;
};
// Works from every host of the lab.
SwitchCounters read_switch_counters();

}  // namespace collbench

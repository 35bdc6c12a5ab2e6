#include "harness/testbed/sim/simgrid_files.hpp"

#include <fmt/core.h>

namespace collbench {
namespace {

// SMPI charges `os` for MPI_Send, `ois` for MPI_Isend, and its collectives use both. Each value is
// from_size:seconds:seconds_per_byte.
constexpr const char* host_element = R"(  <host id="node{0}" speed="1Gf">
    <prop id="smpi/os" value="0:{1}e-9:0"/>
    <prop id="smpi/ois" value="0:{1}e-9:0"/>
    <prop id="smpi/or" value="0:{2}e-9:0"/>
  </host>
  <link id="link{0}" bandwidth="{3}Bps" latency="{4}ns" sharing_policy="SPLITDUPLEX"/>
  <link id="memory{0}" bandwidth="{5}Bps" latency="{6}ns" sharing_policy="FATPIPE"/>
  <host_link id="node{0}" up="link{0}_UP" down="link{0}_DOWN"/>
)";
constexpr const char* route_within_node =
    R"(  <route src="node{0}" dst="node{0}" symmetrical="NO"><link_ctn id="memory{0}"/></route>
)";
// A zone routes between its own nodes, so only pairs of racks need a route written out.
constexpr const char* rack_zone = R"(<zone id="rack{0}" routing="Cluster">
  <router id="switch{0}"/>
{1}</zone>
)";
constexpr const char* uplink_element =
    R"(<link id="uplink{}" bandwidth="{}Bps" latency="{}ns" sharing_policy="SPLITDUPLEX"/>
)";
constexpr const char* route_between_racks =
    R"(<zoneRoute src="rack{0}" dst="rack{1}" gw_src="switch{0}" gw_dst="switch{1}">
  <link_ctn id="uplink{0}" direction="UP"/><link_ctn id="uplink{1}" direction="DOWN"/>
</zoneRoute>
)";
// SimGrid insists on this DOCTYPE but never fetches it.
constexpr const char* document = R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
<zone id="cluster" routing="{}">
{}</zone>
</platform>
)";

std::string nodes_in(int rack, const Platform& platform) {
  std::string hosts;
  std::string routes;
  int next_node = 0;
  for (const RankSpeed& speed : platform.speeds) {
    if (speed.node >= next_node && speed.rack == rack) {
      hosts += fmt::format(host_element, speed.node, speed.send_overhead.count(),
                           speed.receive_overhead.count(), speed.link.bytes_per_second,
                           speed.latency.count(), platform.within_node.rate.bytes_per_second,
                           platform.within_node.latency.count());
      routes += fmt::format(route_within_node, speed.node);
      next_node = speed.node + 1;
    }
  }
  return hosts + routes;
}

}  // namespace

std::string simgrid_platform(const Platform& platform) {
  if (platform.racks.empty()) {
    return fmt::format(document, "Cluster", nodes_in(no_rack, platform));
  }
  std::string zones;
  std::string uplinks;
  std::string routes;
  for (int rack = 0; rack < std::ssize(platform.racks); ++rack) {
    zones += fmt::format(rack_zone, rack, nodes_in(rack, platform));
    uplinks += fmt::format(uplink_element, rack, platform.racks[rack].uplink.bytes_per_second,
                           platform.racks[rack].latency.count());
    for (int other = 0; other < rack; ++other) {
      routes += fmt::format(route_between_racks, other, rack);
    }
  }
  return fmt::format(document, "Full", zones + uplinks + routes);
}

std::string simgrid_hosts(const Platform& platform) {
  std::string hosts;
  for (const RankSpeed& speed : platform.speeds) {
    hosts += fmt::format("node{}\n", speed.node);
  }
  return hosts;
}

}  // namespace collbench

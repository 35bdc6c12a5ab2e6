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
// SimGrid insists on this DOCTYPE but never fetches it.
constexpr const char* document = R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
<zone id="cluster" routing="Cluster">
{}{}</zone>
</platform>
)";

}  // namespace

std::string simgrid_platform(const Platform& platform) {
  std::string hosts;
  std::string routes;
  int next_node = 0;
  for (const RankSpeed& speed : platform.speeds) {
    if (speed.node == next_node) {
      hosts += fmt::format(host_element, speed.node, speed.send_overhead.count(),
                           speed.receive_overhead.count(), speed.link.bytes_per_second,
                           speed.latency.count(), platform.within_node.rate.bytes_per_second,
                           platform.within_node.latency.count());
      routes += fmt::format(route_within_node, speed.node);
      ++next_node;
    }
  }
  return fmt::format(document, hosts, routes);
}

std::string simgrid_hosts(const Platform& platform) {
  std::string hosts;
  for (const RankSpeed& speed : platform.speeds) {
    hosts += fmt::format("node{}\n", speed.node);
  }
  return hosts;
}

}  // namespace collbench

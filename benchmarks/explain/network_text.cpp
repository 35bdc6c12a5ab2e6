#include "benchmarks/explain/network_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/base/text.hpp"

namespace collbench {
namespace {

constexpr std::size_t max_listed_ports = 5;

std::string link_name(const Topology& topology, LinkId link) {
  return topology.is_uplink(link) ? fmt::format("rack {}", topology.rack_of(link))
                                  : fmt::format("node {}", link);
}

// What hangs from the switch below an uplink, or from the top one: "nodes 0 4 8 and rack 2".
std::string members_text(const Topology& topology, LinkId uplink) {
  std::vector<std::string> nodes;
  std::vector<std::string> racks;
  for (const LinkId link : topology.children(uplink)) {
    if (topology.is_uplink(link)) {
      racks.push_back(std::to_string(topology.rack_of(link)));
    } else {
      nodes.push_back(std::to_string(link));
    }
  }
  std::vector<std::string> parts;
  for (const auto& [noun, numbers] : {std::pair{"node", nodes}, {"rack", racks}}) {
    if (!numbers.empty()) {
      parts.push_back(
          fmt::format("{}{} {}", noun, numbers.size() > 1 ? "s" : "", join(numbers, " ")));
    }
  }
  return join(parts, " and ");
}

std::string racks_text(const NetworkView& network) {
  const Topology& topology = network.topology;
  const std::string opening =
      fmt::format("Network ({}): {}", name_of(network.origin), counted(topology.nodes(), "node"));
  if (!topology.has_uplinks()) {
    return opening + (network.fits_a_tree ? " on one switch.\n" : ", taken as on one switch.\n");
  }
  std::string text = fmt::format("{} and {}.\n  top switch: {}\n", opening,
                                 counted(topology.link_count() - topology.nodes(), "rack"),
                                 members_text(topology, no_link));
  for (LinkId uplink = topology.nodes(); uplink < topology.link_count(); ++uplink) {
    text += fmt::format("  {}, uplink of {:.6g} Mbit/s: {}\n", link_name(topology, uplink),
                        topology[uplink].rate.mbit(), members_text(topology, uplink));
  }
  return text;
}

std::string busiest_links_text(const NetworkView& network, Time call_time) {
  const Topology& topology = network.topology;
  const auto busy_time = [&](PortId port) {
    return topology.rate_of_port(port).time_for(network.port_bytes[port]);
  };
  std::vector<PortId> ports;
  for (PortId port = 0; port < topology.port_count(); ++port) {
    if (network.port_bytes[port] > 0) {
      ports.push_back(port);
    }
  }
  std::ranges::stable_sort(ports, std::greater{}, busy_time);
  ports.resize(std::min(ports.size(), max_listed_ports));
  std::string text = ports.empty() ? "" : "Busiest links:\n";
  for (const PortId port : ports) {
    text += fmt::format("  {} {}: {} bytes at {:.6g} Mbit/s take {}, {:.0f}% of the call\n",
                        is_down_port(port) ? "into" : "out of",
                        link_name(topology, link_of_port(port)), network.port_bytes[port],
                        topology.rate_of_port(port).mbit(), format_time(busy_time(port)),
                        100 * to_us(busy_time(port)) / to_us(std::max(call_time, Time{1})));
  }
  return text;
}

}  // namespace

std::string network_text(const NetworkView& network, Time call_time) {
  return racks_text(network) + busiest_links_text(network, call_time);
}

}  // namespace collbench

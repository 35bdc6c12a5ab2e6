#include "harness/results/network_view.hpp"

namespace collbench {

const char* name_of(NetworkOrigin origin) {
  constexpr const char* names[] = {"calibrated",   "file",      "cluster",
                                   "extrapolated", "throttled", "nominal"};
  return names[static_cast<int>(origin)];
}

std::optional<NetworkView> view_of(const Platform& platform, NetworkOrigin origin) {
  if (platform.nodes() == 1) {
    return std::nullopt;
  }
  return NetworkView{Topology{platform}, platform.ranks(), origin, platform.fits_a_tree};
}

std::optional<NetworkView> with_loads(std::optional<NetworkView> network,
                                      const std::vector<Message>& messages) {
  if (network) {
    const Topology& topology = network->topology;
    std::vector<Bytes>& loads = network->port_bytes;
    loads.assign(topology.port_count(), 0);
    for (const Message& message : messages) {
      topology.each_port(topology.node_of(message.from), topology.node_of(message.to),
                         [&](PortId port) { loads[port] += message.size; });
    }
  }
  return network;
}

}  // namespace collbench

#include "collectives/algorithms/flows/queues.hpp"

#include <algorithm>

namespace collbench {

namespace {

// The shallowest that is common, in case the depth was never measured.
constexpr Bytes short_queue = 64 * KiB;

// The rest is for headers and acknowledgements.
Bytes payload_in(Bytes queue) {
  return queue * 3 / 4;
}

// Nothing where no loss is known.
std::optional<Bytes> port_allowance(const Parameters& parameters, const Platform& platform) {
  if (parameters.queue.value_or(from_platform) != from_platform) {
    return parameters.queue;
  }
  return platform.port_queue ? std::optional{payload_in(*platform.port_queue)} : std::nullopt;
}

}  // namespace

Bytes planned_queue(const Platform& platform) {
  return std::min(platform.port_queue.value_or(short_queue), short_queue);
}

Bytes queue_allowance(const Parameters& parameters, const Platform& platform) {
  const Bytes asked = parameters.queue.value_or(from_platform);
  return asked == from_platform ? payload_in(planned_queue(platform)) : asked;
}

Bytes round_trip_volume(const Topology& topology, const Platform& platform, Rank rank) {
  const RankSpeed& speed = platform[rank];
  Time one_way = speed.send_overhead + speed.receive_overhead;
  for (LinkId link = topology.node_of(rank); link != no_link; link = topology[link].parent) {
    one_way += 2 * topology[link].latency;
  }
  return topology[topology.node_of(rank)].rate.bytes_in(2 * one_way);
}

std::vector<Bytes> even_queue_shares(const Topology& topology, const Parameters& parameters,
                                     const Platform& platform) {
  std::vector<Bytes> shares(topology.nodes(), queue_allowance(parameters, platform));
  for (LinkId node = 0; node < topology.nodes() && platform.port_queue; ++node) {
    const Bytes allowance = *port_allowance(parameters, platform);
    topology.each_port(node, no_link, [&](PortId port) {
      shares[node] = std::min(shares[node], allowance / topology[link_of_port(port)].ranks_below);
    });
  }
  return shares;
}

std::vector<Bytes> queue_shares(const Traffic& traffic, const Topology& topology,
                                const Parameters& parameters, const Platform& platform) {
  // Across racks a token itself waits behind data, for about as long as its piece then does.
  const int waits = topology.has_uplinks() ? 2 : 1;
  std::vector<Bytes> shares(traffic.ranks(), waits * queue_allowance(parameters, platform));
  const std::optional<Bytes> allowance = port_allowance(parameters, platform);
  if (!allowance) {
    return shares;
  }
  // Nothing is lost at a sender's own port.
  const auto each_switch_port = [&](Rank to, auto visit) {
    for (const Block& block : traffic.received_by(to)) {
      const LinkId sender = topology.node_of(block.peer);
      topology.each_port(sender, topology.node_of(to), [&](PortId port) {
        if (port != up_port(sender)) {
          visit(port, block.size);
        }
      });
    }
  };
  std::vector<Bytes> through(topology.port_count());
  for (Rank to = 0; to < traffic.ranks(); ++to) {
    each_switch_port(to, [&](PortId port, Bytes size) { through[port] += size; });
  }
  for (Rank to = 0; to < traffic.ranks(); ++to) {
    Bytes own = 0;
    Bytes at_fullest = 1;
    each_switch_port(to, [&](PortId port, Bytes size) {
      own += port == down_port(topology.node_of(to)) ? size : 0;
      at_fullest = std::max(at_fullest, through[port]);
    });
    if (own > 0) {
      shares[to] = std::min(shares[to], Bytes(__int128{*allowance} * own / at_fullest));
    }
  }
  return shares;
}

}  // namespace collbench

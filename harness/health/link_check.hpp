#pragma once

#include <optional>

#include "collectives/calibration/flow_probe.hpp"
#include "collectives/calibration/racks/network_map.hpp"
#include "harness/health/finding.hpp"

namespace collbench {

struct NodeRates {
  double send_mbit = 0;
  double receive_mbit = 0;
  // What both should be. Nothing for a healthy link.
  std::optional<double> expected_mbit;
  // False if the other nodes can take no more than it sent, so that it may be faster.
  bool was_filled = true;

  double slower_mbit() const { return std::min(send_mbit, receive_mbit); }
};

// Measures each node's link in both directions, and a slow one several times more. `good_day`
// takes the place of the node's like. The map gets each link's slower rate.
std::vector<NodeRates> check_links(FlowProbe& probe, NetworkMap& map,
                                   const std::optional<NetworkMap>& good_day);

Findings findings_of(const std::vector<NodeRates>& rates, const Topology& tree, bool has_good_day);

// Whether a rate is low beyond the noise.
bool is_slow_link(double mbit, double expected_mbit);

}  // namespace collbench

#pragma once

#include <optional>

#include "collectives/calibration/flow_probe.hpp"
#include "collectives/calibration/racks/network_map.hpp"

// The rates of links whose place is known. Each takes a few rounds for a link.
namespace collbench {

// With nothing known: each node sends to many others, of which some should be in its rack.
NetworkMap guess_node_rates(FlowProbe& probe, int nodes);

// The node sends to others that, by the map, can take all it sends.
double measure_node_rate(FlowProbe& probe, NetworkMap map, int node);
void measure_node_rates(FlowProbe& probe, NetworkMap& map);

// The rate of the cut's link. Nothing if it carries all that the map's other links can bring to it.
std::optional<double> measure_cut(FlowProbe& probe, const NetworkMap& map, std::size_t cut);

// Whether, by the map, the other links can bring the cut clearly more than it carries.
bool can_fill(const NetworkMap& map, std::size_t cut);

// An uplink that nothing can fill keeps its rate.
void measure_uplink_rates(FlowProbe& probe, NetworkMap& map);

// An uplink may have been measured through a thinner one that was found only later.
void recheck_uplink_rates(FlowProbe& probe, NetworkMap& map);

}  // namespace collbench

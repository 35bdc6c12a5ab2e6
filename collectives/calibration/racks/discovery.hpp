#pragma once

#include <vector>

#include "collectives/calibration/flow_probe.hpp"
#include "collectives/calibration/racks/network_map.hpp"

namespace collbench {

// Finds the links of two or more nodes, and their rates, from the probe's answers alone:
//
//   1. Half of the nodes send to the others as much as the links known so far can carry.
//   2. If flows are held up, drop flows until all that are left pass one bottleneck.
//   3. If turning half of them round helps, that is a link. Else lower the load.
//   4. Keep the link full, and see which nodes are on which side of it.
//
// This repeats until many different halves show nothing new, and takes O(nodes) rounds. `hint` has
// the nodes below each switch that may exist. An uplink that limits nothing is left out.
NetworkMap discover_network(FlowProbe& probe, int nodes, const std::vector<Nodes>& hint = {});

// Looks for uplinks that the map lacks. The nodes keep their rates.
NetworkMap search_on(FlowProbe& probe, const NetworkMap& known);

}  // namespace collbench

#pragma once

#include <string>
#include <vector>

#include "collectives/calibration/racks/network_map.hpp"

namespace collbench {

// The switches above a node, from the top: "core.leaf3" for the SLURM_TOPOLOGY_ADDR
// "core.leaf3.node17" and the SLURM_TOPOLOGY_ADDR_PATTERN "switch.switch.node". Without a pattern
// the last part is the node.
std::string switches_in(const std::string& address, const std::string& pattern);

// The nodes below each switch, given the switches above each node.
std::vector<Nodes> nodes_by_switch(const std::vector<std::string>& switches);

}  // namespace collbench

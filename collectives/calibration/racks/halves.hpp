#pragma once

#include "collectives/base/random.hpp"
#include "collectives/calibration/effort.hpp"
#include "collectives/calibration/racks/network_map.hpp"

namespace collbench {

// Nodes only send or only receive, so that no flow's answers wait behind another's data.
struct Halves {
  Nodes senders;
  Nodes receivers;
};

// How many ways of parting the nodes are worth a round.
int halves_to_try(int nodes, Effort effort);

// An uplink is loaded most when its whole rack is in one half. The first ways suit racks of
// consecutive nodes, nodes dealt round the racks, and nodes that are in no rack yet. The others are
// drawn by lot.
Halves choose_halves(int way, const Topology& tree, Random& random);

}  // namespace collbench

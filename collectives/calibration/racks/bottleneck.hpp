#pragma once

#include "collectives/calibration/flow_probe.hpp"

namespace collbench {

// Of flows that the known links can carry, a set that is held up and has no flow to spare: so all
// its flows pass the same bottleneck. Empty if they all run as expected.
//
// Takes one round if nothing is held up, else about log(flows) and one for each flow of the set.
Flows find_bottleneck(FlowProbe& probe, const Flows& flows);

// Whether the flows fall short together in each of so many rounds.
bool is_held_up(FlowProbe& probe, const Flows& flows, int rounds);

}  // namespace collbench

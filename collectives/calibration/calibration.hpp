#pragma once

#include "collectives/calibration/effort.hpp"
#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/executor/throttle.hpp"
#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/runtime/mpi/placement.hpp"

// Each function is collective and returns the same on all ranks.
namespace collbench {

// Measures every rank and node in turn, and finds the racks: O(P) measurements. To find the depth
// of the switches' queues it makes them drop packets, if it can.
Platform calibrate(const Communicator& ranks, const Placement& placement,
                   Effort effort = Effort::full, Directions directions = Directions::sending);
// The same on a private communicator that carries nothing else, so that none has to be made.
Platform calibrate_on(const Communicator& ranks, const Placement& placement, Effort effort,
                      Directions directions = Directions::sending);

// The same platform with fresh rates for its nodes' links and its uplinks. No other message may be
// under way on `ranks`.
Platform measure_links(const Communicator& ranks, Platform known);

// Measures the way between every two ranks, for Platform::pairs: O(P^2) measurements.
std::vector<Path> measure_pairs(const Communicator& ranks, const Platform& platform);

// What a message between the first two ranks, and a combine, cost at full speed.
UnthrottledCosts measure_unthrottled(const Communicator& ranks);
// Equal ranks with those costs, each with ports of its own as a throttle gives them.
Platform unthrottled_platform(const UnthrottledCosts& costs, int ranks);

}  // namespace collbench

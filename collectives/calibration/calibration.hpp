#pragma once

#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/executor/throttle.hpp"
#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/runtime/mpi/placement.hpp"

// Each function is collective and returns the same on all ranks.
namespace collbench {

// Measures every rank and node in turn: O(P) measurements.
Platform calibrate(const Communicator& ranks, const Placement& placement);

// Measures just the rate of each node's link.
std::vector<Rate> measure_links(const Communicator& ranks, const Placement& placement);

// For Platform::port_queue. It makes the switch drop packets if it can, and waits for their
// resending.
std::optional<Bytes> measure_port_queue(const Communicator& ranks, const Platform& platform);

// Measures the way between every two ranks, for Platform::pairs: O(P^2) measurements.
std::vector<Path> measure_pairs(const Communicator& ranks, const Platform& platform);

// What a message between the first two ranks, and a combine, cost at full speed.
UnthrottledCosts measure_unthrottled(const Communicator& ranks);
// Equal ranks with those costs, each with ports of its own as a throttle gives them.
Platform unthrottled_platform(const UnthrottledCosts& costs, int ranks);

}  // namespace collbench

#pragma once

#include <optional>

#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// Collective, for Platform::port_queue: how much can converge on the slowest node's port, and on
// the thinnest uplink's, if a larger amount loses packets.
std::optional<Bytes> measure_port_queue(const Communicator& ranks, const Platform& platform);

}  // namespace collbench

#pragma once

#include <optional>

#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/runtime/mpi/placement.hpp"
#include "harness/health/finding.hpp"

namespace collbench {

// Collective. Holds each node's time for a message and its combine rate against other nodes', and
// each rank's against the others of its node. While any is slow, it measures again, and the
// platform keeps the best readings.
Findings check_cpus(const Communicator& ranks, const Placement& placement, Platform& platform,
                    const std::optional<Platform>& good_day);

}  // namespace collbench

#pragma once

#include "collectives/calibration/effort.hpp"
#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// Collective. Finds out how the library moves messages between two ranks, by letting one of them
// be late or compute. `path` only sets how long the probes wait.
Protocol probe_protocol(const Communicator& ranks, Rank sender, Rank receiver, const Path& path,
                        Effort effort);

}  // namespace collbench

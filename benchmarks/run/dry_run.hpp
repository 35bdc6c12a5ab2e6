#pragma once

#include "benchmarks/run/options.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// Collective. Prints the run's cases with their time and memory; it measures and writes nothing.
// --ranks may exceed the launch. Throws InputError on all ranks.
void dry_run(const RunOptions& options, const Communicator& world);

}  // namespace collbench

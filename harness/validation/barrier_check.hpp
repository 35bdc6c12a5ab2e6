#pragma once

#include <string>

#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/runtime/runnable.hpp"

namespace collbench {

// Collective. A barrier leaves no data to check, so this calls it with a few ranks in turn held
// back for longer than it usually takes. Returns, on all ranks, who left too soon, or nothing.
// It compares no clocks, so a sound barrier always passes.
std::string find_early_leaver(Runnable& barrier, const Communicator& ranks, Time usual);

}  // namespace collbench

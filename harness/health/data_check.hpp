#pragma once

#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/runtime/mpi/placement.hpp"
#include "harness/health/finding.hpp"

namespace collbench {

// Collective. Each rank exchanges known bytes with near and far ranks, and checks them. If all
// arrive intact, it does the same with the library's collectives.
Findings check_data(const Communicator& ranks, const Placement& placement);

}  // namespace collbench

#pragma once

#include "harness/testbed/cluster.hpp"
#include "harness/testbed/process.hpp"

namespace collbench {

enum class Launcher { open_mpi, hydra };

// Whose the mpirun on PATH is. Throws InputError if it is neither Open MPI's nor MPICH's.
Launcher find_launcher();

// Inside the lab: sets the environment, and returns the mpirun command that starts `program` on
// the nodes. Daemons and ranks inherit the whole environment, since no ssh stands in between.
ProgramCall prepare_mpirun(const Cluster& cluster, const ProgramCall& program);

}  // namespace collbench

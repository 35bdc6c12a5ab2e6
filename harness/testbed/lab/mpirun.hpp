#pragma once

#include "harness/testbed/cluster.hpp"
#include "harness/testbed/process.hpp"

namespace collbench {

// Throws InputError unless the mpirun on PATH is Open MPI's.
void require_open_mpi();

// Inside the lab: sets the environment, and returns the mpirun command that starts `program` on
// the nodes. Daemons and ranks inherit the whole environment, since no ssh stands in between.
ProgramCall prepare_mpirun(const Cluster& cluster, const ProgramCall& program);

}  // namespace collbench

#pragma once

#include <mpi.h>

#include "collectives/schedule/collective.hpp"

namespace collbench {

// What a caller says about its send or its receive buffer.
struct Side {
  const void* buffer = nullptr;
  int count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  // Instead of `count`, where they differ by peer.
  const int* counts = nullptr;
  const int* displacements = nullptr;
  // Instead of `type`, where they differ by peer.
  const MPI_Datatype* types = nullptr;
  // Instead of `displacements`, in MPI_Neighbor_alltoallw.
  const MPI_Aint* wide_displacements = nullptr;
};

// One call as the application made it. What MPI ignores on this rank may be garbage.
// A broadcast has only a receive side.
struct Arguments {
  Collective collective;
  Side send;
  Side receive;
  MPI_Op op;
  int root;
  MPI_Comm comm;

  bool in_place() const { return send.buffer == MPI_IN_PLACE; }
  void* output() const { return const_cast<void*>(receive.buffer); }
};

}  // namespace collbench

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

inline Arguments bcast_arguments(void* buffer, int count, MPI_Datatype type, int root,
                                 MPI_Comm comm) {
  return {Collective::bcast, {}, {buffer, count, type}, MPI_OP_NULL, root, comm};
}

inline Arguments gather_arguments(const void* input, int send_count, MPI_Datatype send_type,
                                  void* output, int count, MPI_Datatype type, int root,
                                  MPI_Comm comm) {
  const Side send{input, send_count, send_type};
  return {Collective::gather, send, {output, count, type}, MPI_OP_NULL, root, comm};
}

inline Arguments gatherv_arguments(const void* input, int send_count, MPI_Datatype send_type,
                                   void* output, const int* counts, const int* displacements,
                                   MPI_Datatype type, int root, MPI_Comm comm) {
  const Side receive{output, 0, type, counts, displacements};
  return {Collective::gatherv, {input, send_count, send_type}, receive, MPI_OP_NULL, root, comm};
}

inline Arguments reduce_arguments(const void* input, void* output, int count, MPI_Datatype type,
                                  MPI_Op op, int root, MPI_Comm comm) {
  return {Collective::reduce, {input, count, type}, {output, count, type}, op, root, comm};
}

inline Arguments allreduce_arguments(const void* input, void* output, int count, MPI_Datatype type,
                                     MPI_Op op, MPI_Comm comm) {
  return {Collective::allreduce, {input, count, type}, {output, count, type}, op, 0, comm};
}

inline Arguments alltoallv_arguments(const void* input, const int* send_counts,
                                     const int* send_displacements, MPI_Datatype send_type,
                                     void* output, const int* counts, const int* displacements,
                                     MPI_Datatype type, MPI_Comm comm) {
  const Side send{input, 0, send_type, send_counts, send_displacements};
  const Side receive{output, 0, type, counts, displacements};
  return {Collective::alltoallv, send, receive, MPI_OP_NULL, 0, comm};
}

}  // namespace collbench

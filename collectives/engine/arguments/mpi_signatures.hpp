#pragma once

#include "collectives/runtime/native/arguments.hpp"

// Each takes the parameters of a served MPI function, in their order.
namespace collbench {

inline Arguments bcast_arguments(void* buffer, int count, MPI_Datatype type, int root,
                                 MPI_Comm comm) {
  return {Collective::bcast, {}, {buffer, count, type}, MPI_OP_NULL, root, comm};
}

inline Arguments barrier_arguments(MPI_Comm comm) {
  return {Collective::barrier, {}, {}, MPI_OP_NULL, 0, comm};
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

inline Arguments scatter_arguments(const void* input, int send_count, MPI_Datatype send_type,
                                   void* output, int count, MPI_Datatype type, int root,
                                   MPI_Comm comm) {
  const Side send{input, send_count, send_type};
  return {Collective::scatter, send, {output, count, type}, MPI_OP_NULL, root, comm};
}

inline Arguments scatterv_arguments(const void* input, const int* send_counts,
                                    const int* send_displacements, MPI_Datatype send_type,
                                    void* output, int count, MPI_Datatype type, int root,
                                    MPI_Comm comm) {
  const Side send{input, 0, send_type, send_counts, send_displacements};
  return {Collective::scatterv, send, {output, count, type}, MPI_OP_NULL, root, comm};
}

inline Arguments allgather_arguments(const void* input, int send_count, MPI_Datatype send_type,
                                     void* output, int count, MPI_Datatype type, MPI_Comm comm) {
  const Side send{input, send_count, send_type};
  return {Collective::allgather, send, {output, count, type}, MPI_OP_NULL, 0, comm};
}

inline Arguments allgatherv_arguments(const void* input, int send_count, MPI_Datatype send_type,
                                      void* output, const int* counts, const int* displacements,
                                      MPI_Datatype type, MPI_Comm comm) {
  const Side receive{output, 0, type, counts, displacements};
  return {Collective::allgatherv, {input, send_count, send_type}, receive, MPI_OP_NULL, 0, comm};
}

inline Arguments alltoall_arguments(const void* input, int send_count, MPI_Datatype send_type,
                                    void* output, int count, MPI_Datatype type, MPI_Comm comm) {
  const Side send{input, send_count, send_type};
  return {Collective::alltoall, send, {output, count, type}, MPI_OP_NULL, 0, comm};
}

inline Arguments alltoallw_arguments(const void* input, const int* send_counts,
                                     const int* send_displacements, const MPI_Datatype* send_types,
                                     void* output, const int* counts, const int* displacements,
                                     const MPI_Datatype* types, MPI_Comm comm) {
  const Side send{input, 0, MPI_DATATYPE_NULL, send_counts, send_displacements, send_types};
  const Side receive{output, 0, MPI_DATATYPE_NULL, counts, displacements, types};
  return {Collective::alltoallw, send, receive, MPI_OP_NULL, 0, comm};
}

inline Arguments reduce_scatter_arguments(const void* input, void* output, const int* counts,
                                          MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  const Side send{input, 0, type, counts};
  return {Collective::reduce_scatter, send, {output, 0, type, counts}, op, 0, comm};
}

inline Arguments reduce_scatter_block_arguments(const void* input, void* output, int count,
                                                MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  const Side send{input, count, type};
  return {Collective::reduce_scatter_block, send, {output, count, type}, op, 0, comm};
}

}  // namespace collbench

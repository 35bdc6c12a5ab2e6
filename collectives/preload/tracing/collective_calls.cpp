// The blocking collectives that the preload records but never serves.
#include "collectives/trace/record/collective_lines.hpp"

namespace collbench::preload {

using trace::Operation;

extern "C" {

int MPI_Barrier(MPI_Comm comm) {
  return traced(
      __func__, [=] { return PMPI_Barrier(comm); },
      [=](Record& record) { record_block(record, Operation::barrier, {}, {}, 0, comm); });
}

int MPI_Scatter(const void* input, int send_count, MPI_Datatype send_type, void* output, int count,
                MPI_Datatype type, int root, MPI_Comm comm) {
  return traced(
      __func__,
      [=] { return PMPI_Scatter(input, send_count, send_type, output, count, type, root, comm); },
      [=](Record& record) {
        record_block(record, Operation::scatter, {output, count, type},
                     {input, send_count, send_type}, root, comm);
      });
}

int MPI_Scatterv(const void* input, const int* counts, const int* displacements,
                 MPI_Datatype send_type, void* output, int count, MPI_Datatype type, int root,
                 MPI_Comm comm) {
  return traced(
      __func__,
      [=] {
        return PMPI_Scatterv(input, counts, displacements, send_type, output, count, type, root,
                             comm);
      },
      [=](Record& record) {
        record_block(record, Operation::scatterv, {output, count, type},
                     {input, 0, send_type, counts}, root, comm);
      });
}

int MPI_Allgather(const void* input, int send_count, MPI_Datatype send_type, void* output,
                  int count, MPI_Datatype type, MPI_Comm comm) {
  return traced(
      __func__,
      [=] { return PMPI_Allgather(input, send_count, send_type, output, count, type, comm); },
      [=](Record& record) {
        record_block(record, Operation::allgather, {output, count, type}, {}, 0, comm);
      });
}

int MPI_Allgatherv(const void* input, int send_count, MPI_Datatype send_type, void* output,
                   const int* counts, const int* displacements, MPI_Datatype type, MPI_Comm comm) {
  return traced(
      __func__,
      [=] {
        return PMPI_Allgatherv(input, send_count, send_type, output, counts, displacements, type,
                               comm);
      },
      [=](Record& record) {
        record_block(record, Operation::allgatherv, {output, 0, type, counts}, {}, 0, comm);
      });
}

int MPI_Alltoall(const void* input, int send_count, MPI_Datatype send_type, void* output, int count,
                 MPI_Datatype type, MPI_Comm comm) {
  return traced(
      __func__,
      [=] { return PMPI_Alltoall(input, send_count, send_type, output, count, type, comm); },
      [=](Record& record) {
        record_block(record, Operation::alltoall, {output, count, type}, {}, 0, comm);
      });
}

int MPI_Alltoallw(const void* input, const int* send_counts, const int* send_displacements,
                  const MPI_Datatype* send_types, void* output, const int* counts,
                  const int* displacements, const MPI_Datatype* types, MPI_Comm comm) {
  return traced(
      __func__,
      [=] {
        return PMPI_Alltoallw(input, send_counts, send_displacements, send_types, output, counts,
                              displacements, types, comm);
      },
      [=](Record& record) {
        const bool in_place = input == MPI_IN_PLACE;
        record_row(record, {.counts = in_place ? counts : send_counts},
                   in_place ? types : send_types, comm);
      });
}

int MPI_Reduce_scatter(const void* input, void* output, const int* counts, MPI_Datatype type,
                       MPI_Op op, MPI_Comm comm) {
  return traced(
      __func__, [=] { return PMPI_Reduce_scatter(input, output, counts, type, op, comm); },
      [=](Record& record) {
        record_reduction(record, Operation::reduce_scatter, {output, 0, type, counts}, op, 0, comm);
      });
}

#define COLLBENCH_REDUCTION(name, operation)                                         \
  int name(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op, \
           MPI_Comm comm) {                                                          \
    return traced(                                                                   \
        #name, [=] { return P##name(input, output, count, type, op, comm); },        \
        [=](Record& record) {                                                        \
          record_reduction(record, operation, {output, count, type}, op, 0, comm);   \
        });                                                                          \
  }

COLLBENCH_REDUCTION(MPI_Reduce_scatter_block, Operation::reduce_scatter)
COLLBENCH_REDUCTION(MPI_Scan, Operation::scan)
COLLBENCH_REDUCTION(MPI_Exscan, Operation::exscan)

}  // extern "C"
}  // namespace collbench::preload

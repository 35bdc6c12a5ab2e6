// The MPI functions that the preload can serve. C++ and mpi4py reach MPI through these too.
#include "collectives/engine/registry.hpp"
#include "collectives/preload/lifetime.hpp"
#include "collectives/trace/record/collective_lines.hpp"

namespace collbench::preload {
namespace {

[[gnu::always_inline]] inline int make_call(const Arguments& call) {
  return is_active ? serve(call) : call_library(call);
}

[[gnu::always_inline]] inline int intercept(const Arguments& call) {
  if (recorder == nullptr) [[likely]] {
    return make_call(call);
  }
  return record_served(call, make_call);
}

}  // namespace

extern "C" {

int MPI_Init(int* argc, char*** argv) {
  before_init();
  return after_init(PMPI_Init(argc, argv));
}

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  before_init();
  return after_init(PMPI_Init_thread(argc, argv, required, provided));
}

int MPI_Finalize() {
  before_finalize();
  return PMPI_Finalize();
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return intercept(bcast_arguments(buffer, count, type, root, comm));
}

int MPI_Gather(const void* input, int send_count, MPI_Datatype send_type, void* output, int count,
               MPI_Datatype type, int root, MPI_Comm comm) {
  return intercept(gather_arguments(input, send_count, send_type, output, count, type, root, comm));
}

int MPI_Gatherv(const void* input, int send_count, MPI_Datatype send_type, void* output,
                const int* counts, const int* displacements, MPI_Datatype type, int root,
                MPI_Comm comm) {
  return intercept(gatherv_arguments(input, send_count, send_type, output, counts, displacements,
                                     type, root, comm));
}

int MPI_Reduce(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op, int root,
               MPI_Comm comm) {
  return intercept(reduce_arguments(input, output, count, type, op, root, comm));
}

int MPI_Allreduce(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  return intercept(allreduce_arguments(input, output, count, type, op, comm));
}

int MPI_Alltoallv(const void* input, const int* send_counts, const int* send_displacements,
                  MPI_Datatype send_type, void* output, const int* counts, const int* displacements,
                  MPI_Datatype type, MPI_Comm comm) {
  return intercept(alltoallv_arguments(input, send_counts, send_displacements, send_type, output,
                                       counts, displacements, type, comm));
}

}  // extern "C"
}  // namespace collbench::preload

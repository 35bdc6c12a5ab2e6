// Open MPI's Fortran bindings go straight to PMPI_*, so they are replaced as well. MPICH's call
// the C functions themselves, except for those of mpi_f08 that take no buffer.
//
// mpi_f08 differs from mpif.h only in its names and in that `ierror` may be absent: its handle
// types hold one integer.
#include <mpi.h>

#include <type_traits>

namespace {

using In = const MPI_Fint*;

void give(MPI_Fint* error, int code) {
  if (error != nullptr) {
    *error = code;
  }
}

}  // namespace

extern "C" {

void mpi_init_f08_(MPI_Fint* error) {
  give(error, MPI_Init(nullptr, nullptr));
}

void mpi_init_thread_f08_(In required, MPI_Fint* provided, MPI_Fint* error) {
  give(error, MPI_Init_thread(nullptr, nullptr, *required, provided));
}

void mpi_finalize_f08_(MPI_Fint* error) {
  give(error, MPI_Finalize());
}

void mpi_comm_free_f08_(MPI_Fint* comm, MPI_Fint* error) {
  MPI_Comm handle = MPI_Comm_f2c(*comm);
  give(error, MPI_Comm_free(&handle));
  *comm = MPI_Comm_c2f(handle);
}

}  // extern "C"

#ifdef OPEN_MPI

// The common blocks whose addresses are MPI_IN_PLACE and MPI_BOTTOM in Fortran.
extern "C" [[gnu::weak]] MPI_Fint mpi_fortran_in_place_;
extern "C" [[gnu::weak]] MPI_Fint mpi_fortran_bottom_;

namespace {

static_assert(std::is_same_v<MPI_Fint, int>, "lists of counts are passed as they are");

void* buffer_from(void* address) {
  if (address == nullptr || address == &mpi_fortran_bottom_) {
    return MPI_BOTTOM;
  }
  return address == &mpi_fortran_in_place_ ? MPI_IN_PLACE : address;
}

}  // namespace

#define COLLBENCH_ALSO_IN_F08(name) [[gnu::alias(#name "_")]] decltype(name##_) name##_f08_

extern "C" {

[[gnu::alias("mpi_init_f08_")]] decltype(mpi_init_f08_) mpi_init_;
[[gnu::alias("mpi_init_thread_f08_")]] decltype(mpi_init_thread_f08_) mpi_init_thread_;
[[gnu::alias("mpi_finalize_f08_")]] decltype(mpi_finalize_f08_) mpi_finalize_;
[[gnu::alias("mpi_comm_free_f08_")]] decltype(mpi_comm_free_f08_) mpi_comm_free_;

void mpi_bcast_(void* buffer, In count, In type, In root, In comm, MPI_Fint* error) {
  give(error,
       MPI_Bcast(buffer_from(buffer), *count, PMPI_Type_f2c(*type), *root, PMPI_Comm_f2c(*comm)));
}

void mpi_gather_(void* input, In send_count, In send_type, void* output, In count, In type, In root,
                 In comm, MPI_Fint* error) {
  give(error,
       MPI_Gather(buffer_from(input), *send_count, PMPI_Type_f2c(*send_type), buffer_from(output),
                  *count, PMPI_Type_f2c(*type), *root, PMPI_Comm_f2c(*comm)));
}

void mpi_gatherv_(void* input, In send_count, In send_type, void* output, In counts,
                  In displacements, In type, In root, In comm, MPI_Fint* error) {
  give(error,
       MPI_Gatherv(buffer_from(input), *send_count, PMPI_Type_f2c(*send_type), buffer_from(output),
                   counts, displacements, PMPI_Type_f2c(*type), *root, PMPI_Comm_f2c(*comm)));
}

void mpi_reduce_(void* input, void* output, In count, In type, In op, In root, In comm,
                 MPI_Fint* error) {
  give(error, MPI_Reduce(buffer_from(input), buffer_from(output), *count, PMPI_Type_f2c(*type),
                         PMPI_Op_f2c(*op), *root, PMPI_Comm_f2c(*comm)));
}

void mpi_allreduce_(void* input, void* output, In count, In type, In op, In comm, MPI_Fint* error) {
  give(error, MPI_Allreduce(buffer_from(input), buffer_from(output), *count, PMPI_Type_f2c(*type),
                            PMPI_Op_f2c(*op), PMPI_Comm_f2c(*comm)));
}

void mpi_alltoallv_(void* input, In send_counts, In send_displacements, In send_type, void* output,
                    In counts, In displacements, In type, In comm, MPI_Fint* error) {
  give(error, MPI_Alltoallv(buffer_from(input), send_counts, send_displacements,
                            PMPI_Type_f2c(*send_type), buffer_from(output), counts, displacements,
                            PMPI_Type_f2c(*type), PMPI_Comm_f2c(*comm)));
}

COLLBENCH_ALSO_IN_F08(mpi_bcast);
COLLBENCH_ALSO_IN_F08(mpi_gather);
COLLBENCH_ALSO_IN_F08(mpi_gatherv);
COLLBENCH_ALSO_IN_F08(mpi_reduce);
COLLBENCH_ALSO_IN_F08(mpi_allreduce);
COLLBENCH_ALSO_IN_F08(mpi_alltoallv);

}  // extern "C"

#endif

/* A PMPI tool: rank 0 prints a line for each call that reaches it. */
#include <mpi.h>
#include <stdio.h>

static void saw(const char* name) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    printf("saw %s\n", name);
    fflush(stdout);
  }
}

int MPI_Init(int* argc, char*** argv) {
  const int code = PMPI_Init(argc, argv);
  saw("Init");
  return code;
}

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  const int code = PMPI_Init_thread(argc, argv, required, provided);
  saw("Init_thread");
  return code;
}

#define PROFILE(name, arguments, ...) \
  int MPI_##name(__VA_ARGS__) {       \
    saw(#name);                       \
    return PMPI_##name arguments;     \
  }

PROFILE(Finalize, (), void)
PROFILE(Barrier, (comm), MPI_Comm comm)
PROFILE(Comm_dup, (comm, made), MPI_Comm comm, MPI_Comm* made)
PROFILE(Comm_free, (comm), MPI_Comm* comm)
PROFILE(Bcast, (data, count, type, root, comm), void* data, int count, MPI_Datatype type, int root,
        MPI_Comm comm)
PROFILE(Allreduce, (in, out, count, type, op, comm), const void* in, void* out, int count,
        MPI_Datatype type, MPI_Op op, MPI_Comm comm)
PROFILE(Send, (data, count, type, peer, tag, comm), const void* data, int count, MPI_Datatype type,
        int peer, int tag, MPI_Comm comm)
PROFILE(Isend, (data, count, type, peer, tag, comm, request), const void* data, int count,
        MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request)
PROFILE(Irecv, (data, count, type, peer, tag, comm, request), void* data, int count,
        MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request)
#if MPI_VERSION >= 4
PROFILE(Bcast_c, (data, count, type, root, comm), void* data, MPI_Count count, MPI_Datatype type,
        int root, MPI_Comm comm)
#endif

/* Like most tools' Fortran wrappers, these call the C functions, and so come back to the preload.
 */
#define PROFILE_FORTRAN(suffix)                                                           \
  void mpi_init_thread##suffix(MPI_Fint* required, MPI_Fint* provided, MPI_Fint* error) { \
    *error = MPI_Init_thread(NULL, NULL, *required, provided);                            \
  }                                                                                       \
  void mpi_finalize##suffix(MPI_Fint* error) {                                            \
    *error = MPI_Finalize();                                                              \
  }                                                                                       \
  void mpi_barrier##suffix(MPI_Fint* comm, MPI_Fint* error) {                             \
    *error = MPI_Barrier(MPI_Comm_f2c(*comm));                                            \
  }                                                                                       \
  void mpi_bcast##suffix(void* data, MPI_Fint* count, MPI_Fint* type, MPI_Fint* root,     \
                         MPI_Fint* comm, MPI_Fint* error) {                               \
    *error = MPI_Bcast(data, *count, MPI_Type_f2c(*type), *root, MPI_Comm_f2c(*comm));    \
  }

PROFILE_FORTRAN(_)
PROFILE_FORTRAN(_f08_)

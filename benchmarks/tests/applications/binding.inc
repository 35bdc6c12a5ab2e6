! Lets one source use the binding that MPIF_H, MPI or MPI_F08 selects.
#if defined(MPI_F08)
#define USE_BINDING use mpi_f08; implicit none
#define HANDLE(kind) type(kind)
#elif defined(MPI)
#define USE_BINDING use mpi; implicit none
#define HANDLE(kind) integer
#else
#define USE_BINDING implicit none
#define HANDLE(kind) integer
#endif

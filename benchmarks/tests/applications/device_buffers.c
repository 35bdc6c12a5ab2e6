/* With -DMOCK_MPI, a library that makes MPI look GPU-aware. Without, a program that has its
 * buffers on the "device" on the ranks given as arguments.
 *
 * Device memory is a mapping that the CPU may not touch, as CUDA's is. The host sees the same
 * bytes SIZE further on, where only the mock and the program's own checks look. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <sys/mman.h>

#define DEVICE ((char*)0x200000000000)
enum { COUNT = 1 << 16, SIZE = COUNT * sizeof(int) };

static void* on_host(void* buffer) {
  return buffer == DEVICE ? DEVICE + SIZE : buffer;
}

#ifdef MOCK_MPI

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

int MPIX_Query_cuda_support(void) {
  return 1;
}

int PMPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return NEXT(PMPI_Bcast)(on_host(buffer), count, type, root, comm);
}

int PMPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm) {
  return NEXT(PMPI_Allreduce)(in, on_host(out), count, type, op, comm);
}

__attribute__((alias("PMPI_Bcast"))) __typeof__(MPI_Bcast) MPI_Bcast;
__attribute__((alias("PMPI_Allreduce"))) __typeof__(MPI_Allreduce) MPI_Allreduce;

#else

int main(int argc, char** argv) {
  int rank;
  int size;
  int is_right = 1;
  void* buffer = calloc(COUNT, sizeof(int));
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int i = 1; i < argc; ++i) {
    if (atoi(argv[i]) == rank) {
      const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
      buffer = mmap(DEVICE, SIZE, PROT_NONE, flags, -1, 0);
      mmap(DEVICE + SIZE, SIZE, PROT_READ | PROT_WRITE, flags, -1, 0);
    }
  }
  int* const last = (int*)on_host(buffer) + COUNT - 1;
  for (int call = 1; call <= 2; ++call) {
    *last = rank == 0 ? call : 0;
    MPI_Bcast(buffer, COUNT, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, buffer, COUNT, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    is_right = is_right && *last == call * size;
  }
  MPI_Finalize();
  return is_right ? 0 : 1;
}

#endif

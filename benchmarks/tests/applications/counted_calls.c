/* Makes each collective that it is given once, with blocks of 64 KiB, and checks an allreduce.
   Under MPICH it prints the sizes of the long messages that each rank hands to UCX. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { count = 16384, max_ranks = 8, least_counted = 1024 };

static const char* current_call = "";
static FILE* sizes = NULL;

#ifdef MPICH
void* ucp_tag_send_nbx(void* endpoint, const void* buffer, size_t bytes, uint64_t tag,
                       const void* parameters) {
  void* (*send)(void*, const void*, size_t, uint64_t, const void*) = NULL;
  *(void**)&send = dlsym(RTLD_NEXT, "ucp_tag_send_nbx");
  if (sizes != NULL && bytes >= least_counted) {
    fprintf(sizes, "%s %zu\n", current_call, bytes);
  }
  return send(endpoint, buffer, bytes, tag, parameters);
}
#endif

static int in[max_ranks * count];
static int out[max_ranks * count];

static int is_called(const char* name) {
  return strcmp(current_call, name) == 0;
}

static void call(int ranks) {
  MPI_Comm world = MPI_COMM_WORLD;
  int counts[max_ranks];
  int offsets[max_ranks];
  for (int rank = 0; rank < ranks; ++rank) {
    counts[rank] = count;
    offsets[rank] = rank * count;
  }
  if (is_called("bcast")) {
    MPI_Bcast(out, count, MPI_INT, 0, world);
  } else if (is_called("reduce")) {
    MPI_Reduce(in, out, count, MPI_INT, MPI_SUM, 0, world);
  } else if (is_called("allreduce")) {
    MPI_Allreduce(in, out, count, MPI_INT, MPI_SUM, world);
    if (out[count - 1] != ranks) {
      MPI_Abort(world, 1);
    }
  } else if (is_called("gather")) {
    MPI_Gather(in, count, MPI_INT, out, count, MPI_INT, 0, world);
  } else if (is_called("scatter")) {
    MPI_Scatter(in, count, MPI_INT, out, count, MPI_INT, 0, world);
  } else if (is_called("allgather")) {
    MPI_Allgather(in, count, MPI_INT, out, count, MPI_INT, world);
  } else if (is_called("alltoall")) {
    MPI_Alltoall(in, count, MPI_INT, out, count, MPI_INT, world);
  } else if (is_called("alltoallv")) {
    MPI_Alltoallv(in, counts, offsets, MPI_INT, out, counts, offsets, MPI_INT, world);
  } else if (is_called("reduce_scatter")) {
    MPI_Reduce_scatter(in, out, counts, MPI_INT, MPI_SUM, world);
  } else if (is_called("reduce_scatter_block")) {
    MPI_Reduce_scatter_block(in, out, count, MPI_INT, MPI_SUM, world);
  }
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  char name[32];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int i = 0; i < max_ranks * count; ++i) {
    in[i] = 1;
  }
  snprintf(name, sizeof name, "sizes.%d", rank);
  sizes = fopen(name, "w");
  for (int word = 1; word < argc; ++word) {
    current_call = argv[word];
    call(ranks);
  }
  fclose(sizes);
  sizes = NULL;
  MPI_Finalize();
  return 0;
}

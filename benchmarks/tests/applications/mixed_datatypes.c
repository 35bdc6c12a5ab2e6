/* Calls the collective named by its argument, with the same 65,536 ints described in two ways:
   the root's or sender's side as one element of a strided type, the other side as plain ints. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { count = 65536 };

static int value(int from, int to, int index) {
  return (from * 64 + to) * count + index;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm world = MPI_COMM_WORLD;
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &ranks);
  MPI_Datatype padded;
  MPI_Datatype whole;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &padded);
  MPI_Type_contiguous(count, padded, &whole);
  MPI_Type_commit(&whole);
  int* sent = calloc(2 * (size_t)count * ranks, sizeof(int));
  int* got = calloc((size_t)count * ranks, sizeof(int));
  for (int i = 0; i < count * ranks; ++i) {
    sent[2 * i] = value(rank, i / count, i % count);
  }

  int blocks = ranks;
  int part = 0;
  if (strcmp(argv[1], "bcast") == 0) {
    blocks = rank != 0;
    MPI_Bcast(rank == 0 ? sent : got, rank == 0 ? 1 : count, rank == 0 ? whole : MPI_INT, 0, world);
  } else if (strcmp(argv[1], "gather") == 0) {
    blocks = rank == 0 ? ranks : 0;
    MPI_Gather(sent, 1, whole, got, count, MPI_INT, 0, world);
  } else if (strcmp(argv[1], "scatter") == 0) {
    blocks = 1;
    part = rank;
    MPI_Scatter(sent, 1, whole, got, count, MPI_INT, 0, world);
  } else if (strcmp(argv[1], "allgather") == 0) {
    MPI_Allgather(sent, 1, whole, got, count, MPI_INT, world);
  } else {
    part = rank;
    MPI_Alltoall(sent, 1, whole, got, count, MPI_INT, world);
  }

  int wrong = 0;
  for (int i = 0; i < count * blocks; ++i) {
    wrong += got[i] != value(i / count, part, i % count);
  }
  if (wrong > 0) {
    printf("rank %d has %d wrong ints\n", rank, wrong);
  }
  free(sent);
  free(got);
  MPI_Type_free(&whole);
  MPI_Type_free(&padded);
  MPI_Finalize();
  return wrong > 0;
}

/* Calls whose profile is known, on 4 ranks. With an argument, it ends with that status. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

static int input[4096], output[4096];

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (chdir("/") != 0) {
    return 1;
  }
  for (int step = 0; step < 6; ++step) {
    /* A freed handle comes back with other members. */
    MPI_Comm part;
    MPI_Comm_split(MPI_COMM_WORLD, step % 2 == 0 ? rank % 2 : 0, -rank, &part);
    MPI_Allreduce(MPI_IN_PLACE, output, 100, MPI_INT, MPI_SUM, part);
    MPI_Comm_free(&part);

    int sent[4], received[4], offsets[4];
    for (int peer = 0; peer < 4; ++peer) {
      sent[peer] = rank == 1 ? 300 + step : peer;
      received[peer] = peer == 1 ? 300 + step : rank;
      offsets[peer] = 512 * peer;
    }
    MPI_Alltoallv(input, sent, offsets, MPI_INT, output, received, offsets, MPI_INT,
                  MPI_COMM_WORLD);
  }
  MPI_Datatype strided;
  MPI_Type_vector(10, 1, 2, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  MPI_Bcast(output, rank == 2 ? 1 : 10, rank == 2 ? strided : MPI_INT, 3, MPI_COMM_WORLD);
  MPI_Type_free(&strided);

  const int shares[] = {1, 0, 3, 2}, places[] = {0, 1, 1, 4};
  MPI_Allgatherv(input, shares[rank], MPI_INT, output, shares, places, MPI_INT, MPI_COMM_WORLD);
  MPI_Gatherv(rank == 2 ? MPI_IN_PLACE : input, shares[rank], MPI_INT, output,
              rank == 2 ? shares : NULL, rank == 2 ? places : NULL, MPI_INT, 2, MPI_COMM_WORLD);
  MPI_Scan(input, output, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Sendrecv_replace(output, 1, MPI_INT, rank ^ 1, 0, rank ^ 1, 0, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE);
  MPI_Finalize();
  return argc > 1 ? atoi(argv[1]) : 0;
}

// A plain MPI program for the preload's tests. It aborts on a wrong result.
//
//   collectives            each collective once, on the world and on a reordered copy of it
//   collectives changing   2,000 alltoallv calls, no two with the same counts
//   collectives started    a non-blocking barrier and two such broadcasts
//   collectives sizes      two passes over 1,200 sizes of broadcast, 70 calls of each
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { max_ranks = 8, room = 2048, count = 100 };

static int input[max_ranks * room];
static int output[max_ranks * room];

static void expect(int holds, const char* what) {
  if (!holds) {
    fprintf(stderr, "wrong %s\n", what);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

static void exchange(MPI_Comm comm, int round) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  int sent[max_ranks];
  int received[max_ranks];
  int starts[max_ranks];
  for (int peer = 0; peer < ranks; ++peer) {
    // Only what rank 1 sends to rank 0 depends on the round.
    sent[peer] = 1 + peer + (rank == 1 && peer == 0 ? round : 0);
    received[peer] = 1 + rank + (rank == 0 && peer == 1 ? round : 0);
    starts[peer] = peer * room;
    input[starts[peer] + sent[peer] - 1] = 100 * round + 10 * rank + peer + 1;
  }
  MPI_Alltoallv(input, sent, starts, MPI_INT, output, received, starts, MPI_INT, comm);
  for (int peer = 0; peer < ranks; ++peer) {
    expect(output[starts[peer] + received[peer] - 1] == 100 * round + 10 * peer + rank + 1,
           "alltoallv");
  }
}

// Every rank's input has a block for each peer, which ends in a number that names both.
static void spread(MPI_Comm comm, int rank, int ranks) {
  const int last = count - 1;
  int counts[max_ranks];
  int starts[max_ranks];
  int byte_starts[max_ranks];
  MPI_Datatype types[max_ranks];
  for (int peer = 0; peer < ranks; ++peer) {
    counts[peer] = count;
    starts[peer] = (ranks - 1 - peer) * count;
    byte_starts[peer] = starts[peer] * (int)sizeof(int);
    types[peer] = MPI_INT;
    input[peer * count + last] = 10 * rank + peer;
  }
  const int mirror = ranks - 1 - rank;
  MPI_Scatter(input, count, MPI_INT, output, count, MPI_INT, 1, comm);
  expect(output[last] == 10 + rank, "scatter");
  MPI_Scatterv(input, counts, starts, MPI_INT, output, count, MPI_INT, 0, comm);
  expect(output[last] == mirror, "scatterv");
  MPI_Allgather(input, count, MPI_INT, output, count, MPI_INT, comm);
  expect(output[count + last] == 10, "allgather");
  MPI_Allgatherv(input, count, MPI_INT, output, counts, starts, MPI_INT, comm);
  expect(output[last] == 10 * (ranks - 1), "allgatherv");
  MPI_Alltoall(input, count, MPI_INT, output, count, MPI_INT, comm);
  expect(output[count + last] == 10 + rank, "alltoall");
  MPI_Alltoallw(input, counts, byte_starts, types, output, counts, byte_starts, types, comm);
  expect(output[starts[1] + last] == 10 + mirror, "alltoallw");
  MPI_Reduce_scatter(input, output, counts, MPI_INT, MPI_MIN, comm);
  expect(output[last] == rank, "reduce_scatter");
  MPI_Reduce_scatter_block(MPI_IN_PLACE, input, count, MPI_INT, MPI_MAX, comm);
  expect(input[last] == 10 * (ranks - 1) + rank, "reduce_scatter_block");
}

static void start_some(int rank) {
  MPI_Request requests[3];
  int values[2] = {rank, rank};
  MPI_Ibarrier(MPI_COMM_WORLD, &requests[0]);
  MPI_Ibcast(&values[0], 1, MPI_INT, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Ibcast(&values[1], 1, MPI_INT, 1, MPI_COMM_WORLD, &requests[2]);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  expect(values[0] == 0 && values[1] == 1, "ibcast");
}

static void call_each(MPI_Comm comm) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  const int last = count - 1;
  const int sum = ranks * (ranks + 1) / 2;
  output[last] = rank == 1 ? 42 : 0;
  MPI_Bcast(output, count, MPI_INT, 1, comm);
  expect(output[last] == 42, "bcast");

  input[last] = rank + 1;
  MPI_Reduce(input, output, count, MPI_INT, MPI_SUM, 1, comm);
  expect(rank != 1 || output[last] == sum, "reduce");
  output[last] = rank + 1;
  MPI_Allreduce(MPI_IN_PLACE, output, count, MPI_INT, MPI_SUM, comm);
  expect(output[last] == sum, "allreduce");

  int counts[max_ranks];
  int starts[max_ranks];
  MPI_Gather(input, count, MPI_INT, output, count, MPI_INT, 0, comm);
  for (int peer = 0; peer < ranks; ++peer) {
    expect(rank != 0 || output[peer * count + last] == peer + 1, "gather");
    counts[peer] = count;
    starts[peer] = (ranks - 1 - peer) * room;
  }
  MPI_Gatherv(input, count, MPI_INT, output, counts, starts, MPI_INT, 0, comm);
  for (int peer = 0; peer < ranks; ++peer) {
    expect(rank != 0 || output[starts[peer] + last] == peer + 1, "gatherv");
  }
  exchange(comm, 0);
  spread(comm, rank, ranks);
}

static void sweep_sizes(int rank) {
  char* const bytes = (char*)output;
  for (int call = 0; call < 2 * 1200 * 70; ++call) {
    const int size = 1 + call / 70 % 1200;
    bytes[size - 1] = (char)(rank == 0 ? call : ~call);
    MPI_Bcast(bytes, size, MPI_CHAR, 0, MPI_COMM_WORLD);
    expect(bytes[size - 1] == (char)call, "bcast");
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (argc == 1) {
    MPI_Comm reversed = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    call_each(MPI_COMM_WORLD);
    // Left for MPI_Finalize, as programs do.
    call_each(reversed);
  } else if (strcmp(argv[1], "changing") == 0) {
    for (int round = 0; round < 2000; ++round) {
      exchange(MPI_COMM_WORLD, round);
    }
  } else if (strcmp(argv[1], "started") == 0) {
    start_some(rank);
  } else {
    sweep_sizes(rank);
  }
  MPI_Finalize();
  return 0;
}

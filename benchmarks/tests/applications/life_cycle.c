/* Legal programs that make, duplicate and free communicators around their collectives.
 * life_cycle CASE [SEED] prints "ok" and exits with 0 if every result is right. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* As C++ against the library, the same cases go through its functions. */
#ifdef __cplusplus
#include <collbench/collbench.hpp>
#define MPI_Bcast collbench::bcast
#define MPI_Gather collbench::gather
#define MPI_Reduce collbench::reduce
#define MPI_Allreduce collbench::allreduce
#endif

enum { MAX_RANKS = 16, MAX_COUNT = 3000, SLOTS = 6 };

static int world_rank;
static int world_size;
static int callback_key;

static void require(int condition, const char* what) {
  if (!condition) {
    fprintf(stderr, "rank %d: %s\n", world_rank, what);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

/* Each rank gives its number in the world, so state left from another communicator shows. */
static void check_collective(MPI_Comm comm, unsigned choice) {
  static int in[MAX_COUNT];
  static int out[MAX_COUNT * MAX_RANKS];
  int members[MAX_RANKS];
  int rank;
  int size;
  int sum = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  PMPI_Allgather(&world_rank, 1, MPI_INT, members, 1, MPI_INT, comm);
  const int count = choice / 4 % 2 == 0 ? 1 : MAX_COUNT;
  const int root = choice / 8 % size;
  for (int i = 0; i < size; ++i) {
    sum += members[i];
  }
  in[count - 1] = out[count - 1] = world_rank;
  if (choice % 4 == 0) {
    MPI_Bcast(out, count, MPI_INT, root, comm);
    require(out[count - 1] == members[root], "wrong bcast");
  } else if (choice % 4 == 1) {
    MPI_Allreduce(in, out, count, MPI_INT, MPI_SUM, comm);
    require(out[count - 1] == sum, "wrong allreduce");
  } else if (choice % 4 == 2) {
    MPI_Reduce(in, out, count, MPI_INT, MPI_SUM, root, comm);
    require(rank != root || out[count - 1] == sum, "wrong reduce");
  } else {
    MPI_Gather(in, count, MPI_INT, out, count, MPI_INT, root, comm);
    for (int i = 0; rank == root && i < size; ++i) {
      require(out[(i + 1) * count - 1] == members[i], "wrong gather");
    }
  }
}

static int collective_on_delete(MPI_Comm comm, int key, void* value, void* extra) {
  (void)key, (void)value, (void)extra;
  check_collective(comm == MPI_COMM_SELF ? MPI_COMM_WORLD : comm, 1);
  return MPI_SUCCESS;
}

static int collective_on_copy(MPI_Comm comm, int key, void* extra, void* in, void* out, int* keep) {
  (void)key, (void)extra, (void)in, (void)out;
  check_collective(comm, 0);
  *keep = 0;
  return MPI_SUCCESS;
}

static MPI_Comm copy_of(MPI_Comm comm) {
  MPI_Comm copy;
  MPI_Comm_dup(comm, &copy);
  return copy;
}

static void handle_used_again(void) {
  for (int round = 0; round < 4; ++round) {
    MPI_Comm comm = copy_of(MPI_COMM_WORLD);
    MPI_Comm_set_attr(comm, callback_key, NULL);
    MPI_Comm_free(&comm);
    MPI_Comm_split(MPI_COMM_WORLD, round % 2 * world_rank, -world_rank, &comm);
    check_collective(comm, 0);
    check_collective(comm, 1);
    MPI_Comm_free(&comm);
  }
}

/* Past the preload, and on some ranks only, so that they differ in which handle comes again. */
static void freed_unseen(void) {
  for (int round = 0; round < 150; ++round) {
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, round % 3 == 0 && world_rank == 0, round % 2 * -world_rank,
                   &comm);
    check_collective(comm, round);
    check_collective(comm, round + 1);
    if (world_rank != 1) {
      PMPI_Comm_free(&comm);
    }
  }
}

/* MPI then deletes the program's attribute and ours in an order that differs between ranks. */
static void attribute_set_at_different_times(void) {
  MPI_Comm comm = copy_of(MPI_COMM_WORLD);
  if (world_rank % 2 == 0) {
    MPI_Comm_set_attr(comm, callback_key, NULL);
  }
  check_collective(comm, 1);
  if (world_rank % 2 == 1) {
    MPI_Comm_set_attr(comm, callback_key, NULL);
  }
  MPI_Comm_free(&comm);
}

static void freed_in_different_orders(void) {
  MPI_Comm comms[2];
  for (int i = 0; i < 2; ++i) {
    comms[i] = copy_of(MPI_COMM_WORLD);
    check_collective(comms[i], 1);
    check_collective(comms[i], 3);
  }
  MPI_Comm_free(&comms[world_rank % 2]);
  MPI_Comm_free(&comms[1 - world_rank % 2]);
}

static void first_call_during_idup(void) {
  for (unsigned round = 0; round < 12; ++round) {
    MPI_Comm comm = copy_of(MPI_COMM_WORLD);
    MPI_Comm copy;
    MPI_Request request;
    MPI_Comm_idup(comm, &copy, &request);
    /* At once, since check_collective's own exchange would let the duplication finish. */
    int value = world_rank;
    MPI_Bcast(&value, 1, MPI_INT, 0, comm);
    require(value == 0, "wrong bcast");
    check_collective(comm, round);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&copy);
    MPI_Comm_free(&comm);
  }
}

/* Ranks make their first call on either side of setting the callback. */
static void collective_in_finalize(void) {
  MPI_Comm pair;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank / 2, 0, &pair);
  if (world_rank < 2) {
    check_collective(pair, 1);
  }
  MPI_Comm_set_attr(MPI_COMM_SELF, callback_key, NULL);
}

static int number_of_last_plain_copy(int copies) {
  MPI_Comm copy = MPI_COMM_NULL;
  for (int i = 0; i < copies; ++i) {
    PMPI_Comm_dup(MPI_COMM_WORLD, &copy);
  }
  return MPI_Comm_c2f(copy) & 0xffff;
}

/* MPI hands out the lowest free handle, so the last one tells how many others were taken. MPICH
 * numbers its first few apart, and may take several for one communicator. */
static void contexts_are_left_to_the_program(void) {
  enum { COMMS = 100 };
  const int first = number_of_last_plain_copy(10);
  const int middle = number_of_last_plain_copy(COMMS + 1);
  for (unsigned i = 0; i < COMMS; ++i) {
    check_collective(copy_of(MPI_COMM_WORLD), i);
  }
  const int last = number_of_last_plain_copy(1);
  require(last - middle < middle - first + 9, "contexts were taken");
}

static long resident_mib(void) {
  long pages = 0;
  FILE* status = fopen("/proc/self/statm", "r");
  require(fscanf(status, "%*d %ld", &pages) == 1, "no statm");
  fclose(status);
  return pages / 256;
}

static void memory_does_not_grow_with_communicators(void) {
  enum { COUNT = 1 << 20 };
  double* data = (double*)calloc(COUNT, sizeof *data);
  long after_first = 0;
  for (int i = 0; i < 12; ++i) {
    MPI_Comm comm = copy_of(MPI_COMM_WORLD);
    MPI_Reduce(world_rank == 0 ? MPI_IN_PLACE : data, world_rank == 0 ? data : NULL, COUNT,
               MPI_DOUBLE, MPI_SUM, 0, comm);
    MPI_Allreduce(MPI_IN_PLACE, data, COUNT, MPI_DOUBLE, MPI_SUM, comm);
    after_first = i == 0 ? resident_mib() : after_first;
  }
  require(resident_mib() - after_first < 40, "memory grew");
  free(data);
}

/* While a wildcard receive and a non-blocking collective are pending on the communicator. */
static void check_beside_requests(MPI_Comm comm, unsigned choice) {
  int rank;
  int size;
  int received = -1;
  MPI_Request requests[2];
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &requests[0]);
  MPI_Ibarrier(comm, &requests[1]);
  check_collective(comm, choice);
  MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 0, comm);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  require(received == (rank + size - 1) % size, "the wildcard got another message");
}

/* All ranks draw the same numbers, and each slot holds one communicator on every rank. */
static void random_mix(void) {
  MPI_Comm slots[SLOTS];
  int copy_key;
  MPI_Comm_create_keyval(collective_on_copy, MPI_COMM_NULL_DELETE_FN, &copy_key, NULL);
  for (int i = 0; i < SLOTS; ++i) {
    slots[i] = copy_of(MPI_COMM_WORLD);
  }
  for (int step = 0; step < 250; ++step) {
    const int action = rand() % 8;
    const unsigned choice = rand();
    MPI_Comm* const slot = &slots[rand() % SLOTS];
    MPI_Comm made = MPI_COMM_NULL;
    if (action == 0) {
      const int key = choice % 2 == 0 ? -world_rank : world_rank;
      MPI_Comm_split(MPI_COMM_WORLD, choice >> (world_rank + 1) & 1, key, &made);
    } else if (action == 1) {
      MPI_Comm_set_attr(*slot, copy_key, NULL);
      made = copy_of(*slot);
      MPI_Comm_delete_attr(*slot, copy_key);
    } else if (action == 2) {
      MPI_Request request;
      MPI_Comm_idup(*slot, &made, &request);
      check_collective(*slot, choice);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (action == 3) {
      MPI_Comm_set_attr(*slot, callback_key, NULL);
    } else if (action == 4) {
      check_beside_requests(*slot, choice);
    } else {
      check_collective(*slot, choice);
    }
    if (made != MPI_COMM_NULL) {
      MPI_Comm_free(slot);
      *slot = made;
    }
  }
  for (int i = 0; i < SLOTS; ++i) {
    MPI_Comm_free(&slots[i]);
  }
}

static const struct {
  const char* name;
  void (*run)(void);
} cases[] = {
    {"handle-used-again", handle_used_again},
    {"freed-unseen", freed_unseen},
    {"attribute-order", attribute_set_at_different_times},
    {"free-order", freed_in_different_orders},
    {"idup", first_call_during_idup},
    {"finalize", collective_in_finalize},
    {"contexts", contexts_are_left_to_the_program},
    {"memory", memory_does_not_grow_with_communicators},
    {"random", random_mix},
};

int main(int argc, char** argv) {
  size_t chosen = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, collective_on_delete, &callback_key, NULL);
  srand(argc > 2 ? atoi(argv[2]) : 1);
  while (strcmp(cases[chosen].name, argv[1]) != 0) {
    require(++chosen < sizeof cases / sizeof *cases, "unknown case");
  }
  cases[chosen].run();
  MPI_Finalize();
  puts("ok");
  return 0;
}

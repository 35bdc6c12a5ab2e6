// What the recorder's tests trace:  traced_program calls|neighbors|work|threads|long
// `calls` takes 4 ranks; collectives/trace/tests/expected_calls.hpp says what its trace must hold.
#include <mpi.h>
#include <sys/resource.h>

#include <array>
#include <chrono>
#include <ctime>
#include <string_view>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;

const MPI_Comm world = MPI_COMM_WORLD;
int rank = 0;
std::array<char, 4096> out;
std::array<std::array<char, 4096>, 4> in;

// Each message's size is its tag, unless a test needs them to differ.
void send_tagged(int tag, int peer, MPI_Comm comm = world) {
  MPI_Send(out.data(), tag, MPI_BYTE, peer, tag, comm);
}

void receive_tagged(int tag, int peer, MPI_Comm comm = world) {
  MPI_Recv(in[0].data(), 4096, MPI_BYTE, peer, tag, comm, MPI_STATUS_IGNORE);
}

void exchanges() {
  MPI_Sendrecv(out.data(), 1, MPI_BYTE, (rank + 1) % 4, 1, in[0].data(), 9, MPI_BYTE,
               MPI_ANY_SOURCE, 1, world, MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(in[0].data(), 2, MPI_BYTE, rank < 3 ? rank + 1 : MPI_PROC_NULL, 2,
                       rank > 0 ? rank - 1 : MPI_PROC_NULL, 2, world, MPI_STATUS_IGNORE);
}

// Rank 0 takes three messages with wildcards, once for each way to complete them.
void wildcards() {
  for (int way = 0; way < 6; ++way) {
    if (rank > 0) {
      send_tagged(100 + 10 * way + rank, 0);
    }
    std::array<MPI_Request, 3> requests{};
    for (int i = 0; rank == 0 && i < 3; ++i) {
      MPI_Irecv(in[i].data(), 4096, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &requests[i]);
    }
    std::array<int, 3> indices{};
    for (int found = 0;
         rank == 0 && requests != std::array<MPI_Request, 3>{MPI_REQUEST_NULL, MPI_REQUEST_NULL,
                                                             MPI_REQUEST_NULL};) {
      way == 0   ? MPI_Waitall(3, requests.data(), MPI_STATUSES_IGNORE)
      : way == 1 ? MPI_Waitany(3, requests.data(), indices.data(), MPI_STATUS_IGNORE)
      : way == 2 ? MPI_Waitsome(3, requests.data(), &found, indices.data(), MPI_STATUSES_IGNORE)
      : way == 3 ? MPI_Testall(3, requests.data(), &found, MPI_STATUSES_IGNORE)
      : way == 4 ? MPI_Testany(3, requests.data(), indices.data(), &found, MPI_STATUS_IGNORE)
                 : MPI_Testsome(3, requests.data(), &found, indices.data(), MPI_STATUSES_IGNORE);
    }
    MPI_Barrier(world);
  }
}

void sender_of_pair() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ssend_init(out.data(), 20, MPI_BYTE, 1, 20, world, &request);
  for (int turn = 0; turn < 2; ++turn) {
    MPI_Start(&request);
    MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
  }
  MPI_Request_free(&request);

  static std::array<char, 4096> attached;
  MPI_Buffer_attach(attached.data(), attached.size());
  MPI_Bsend(out.data(), 21, MPI_BYTE, 1, 21, world);
  // Open MPI gives these short sends one handle.
  std::array<MPI_Request, 3> requests{};
  MPI_Isend(out.data(), 22, MPI_BYTE, 1, 22, world, &requests[0]);
  MPI_Isend(out.data(), 23, MPI_BYTE, 1, 23, world, &requests[1]);
  MPI_Isend(out.data(), 99, MPI_BYTE, MPI_PROC_NULL, 99, world, &requests[2]);
  MPI_Waitall(3, requests.data(), MPI_STATUSES_IGNORE);
  std::this_thread::sleep_for(30ms);
  send_tagged(24, 1);
  send_tagged(25, 1);
}

void receiver_of_pair() {
  MPI_Request request = MPI_REQUEST_NULL;
  // These must not take the messages with their tag.
  for (const bool is_freed : {false, true}) {
    MPI_Irecv(in[0].data(), 4096, MPI_BYTE, 0, 25, world, &request);
    MPI_Cancel(&request);
    is_freed ? MPI_Request_free(&request) : MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Recv_init(in[0].data(), 4096, MPI_BYTE, MPI_ANY_SOURCE, 20, world, &request);
  for (int turn = 0; turn < 2; ++turn) {
    MPI_Startall(1, &request);
    MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
  }
  MPI_Request_free(&request);

  MPI_Probe(MPI_ANY_SOURCE, 21, world, MPI_STATUS_IGNORE);
  receive_tagged(21, 0);
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Mprobe(0, 22, world, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in[0].data(), 4096, MPI_BYTE, &message, MPI_STATUS_IGNORE);
  for (int found = 0; found == 0;) {
    MPI_Improbe(0, 23, world, &found, &message, MPI_STATUS_IGNORE);
  }
  MPI_Imrecv(in[0].data(), 4096, MPI_BYTE, &message, &request);
  for (int found = 0; found == 0;) {
    MPI_Request_get_status(request, &found, MPI_STATUS_IGNORE);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  MPI_Irecv(in[0].data(), 4096, MPI_BYTE, 0, 24, world, &request);
  for (int found = 0; found == 0;) {
    MPI_Test(&request, &found, MPI_STATUS_IGNORE);
  }
  for (int found = 0; found == 0;) {
    MPI_Iprobe(0, 25, world, &found, MPI_STATUS_IGNORE);
  }
  receive_tagged(25, 0);
}

void communicators() {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(world, rank % 2, -rank, &half);
  rank >= 2 ? send_tagged(30, 1, half) : receive_tagged(30, 0, half);
  MPI_Bcast(in[0].data(), 31, MPI_BYTE, 1, half);

  MPI_Comm between = MPI_COMM_NULL;
  MPI_Intercomm_create(half, 0, world, rank % 2 == 0 ? 3 : 2, 0, &between);
  rank % 2 == 0 ? send_tagged(32, 1 - rank / 2, between)
                : receive_tagged(32, 1 - rank / 2, between);
  MPI_Comm_free(&between);
  MPI_Comm_free(&half);

  // The same ranks and tag on two communicators, received in the other order.
  std::array<MPI_Comm, 2> copies{};
  MPI_Comm_dup(world, &copies[0]);
  MPI_Comm_dup(world, &copies[1]);
  std::array<MPI_Request, 2> sends{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  for (int turn = 0; turn < 2; ++turn) {
    if (rank == 0) {
      MPI_Isend(out.data(), 1000 + turn, MPI_BYTE, 1, 33, copies[turn], &sends[turn]);
    } else if (rank == 1) {
      receive_tagged(33, 0, copies[1 - turn]);
    }
  }
  MPI_Waitall(2, sends.data(), MPI_STATUSES_IGNORE);
  MPI_Comm_free(&copies[0]);
  MPI_Comm_free(&copies[1]);
  MPI_Barrier(MPI_COMM_SELF);
}

void collectives() {
  const std::array counts{1, 2, 3, 4};
  const std::array places{0, 10, 20, 30};
  void* const result = in[0].data();
  // What MPI ignores is null.
  const bool is_root = rank == 2;
  const MPI_Datatype at_root = is_root ? MPI_INT : MPI_DATATYPE_NULL;
  const MPI_Datatype elsewhere = is_root ? MPI_DATATYPE_NULL : MPI_INT;
  const int* const root_counts = is_root ? counts.data() : nullptr;
  void* const own = is_root ? MPI_IN_PLACE : in[1].data();
  MPI_Gather(own, 5, elsewhere, result, 5, at_root, 2, world);
  MPI_Gatherv(own, rank + 1, elsewhere, result, root_counts, places.data(), at_root, 2, world);
  MPI_Scatter(out.data(), 6, at_root, own, 6, elsewhere, 2, world);
  MPI_Scatterv(out.data(), root_counts, places.data(), at_root, own, rank + 1, elsewhere, 2, world);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, result, 7, MPI_INT, world);
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, result, counts.data(), places.data(), MPI_INT,
                 world);
  MPI_Alltoall(out.data(), 8, MPI_INT, result, 8, MPI_INT, world);
  MPI_Reduce(own, result, 9, MPI_INT, MPI_MAX, 2, world);
  MPI_Allreduce(out.data(), result, 10, MPI_DOUBLE, MPI_SUM, world);
  MPI_Reduce_scatter(out.data(), result, counts.data(), MPI_INT, MPI_MAX, world);
  MPI_Scan(out.data(), result, 11, MPI_INT, MPI_MAX, world);
  MPI_Exscan(out.data(), result, 12, MPI_INT, MPI_MAX, world);

  // Rank s sends s + 2 d ints to d, twice. Rank 3 comes late.
  const std::array sent{rank, rank + 2, rank + 4, rank + 6};
  const std::array received{2 * rank, 2 * rank + 1, 2 * rank + 2, 2 * rank + 3};
  for (int turn = 0; turn < 2; ++turn) {
    std::this_thread::sleep_for(rank == 3 ? 30ms : 0ms);
    MPI_Alltoallv(out.data(), sent.data(), places.data(), MPI_INT, result, received.data(),
                  places.data(), MPI_INT, world);
  }
  const std::array types{MPI_SHORT, MPI_SHORT, MPI_SHORT, MPI_SHORT};
  const std::array ones{1, 1, 1, 1};
  MPI_Alltoallw(MPI_IN_PLACE, nullptr, nullptr, nullptr, result, ones.data(), places.data(),
                types.data(), world);

  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(world, &request);
  MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
}

// A line of two ranks with open ends, the same as a ring, and both kinds of graph.
void neighbors() {
  const int size = 2;
  const int other = 1 - rank;
  const std::array counts{1, 2};
  const std::array swapped{2, 1};
  const std::array places{0, 10};
  void* const result = in[0].data();
  std::array<MPI_Comm, 4> made{};
  for (const int is_ring : {0, 1}) {
    MPI_Cart_create(world, 1, &size, &is_ring, 0, &made[is_ring]);
  }
  MPI_Graph_create(world, size, counts.data(), std::array{1, 0}.data(), 0, &made[2]);
  MPI_Dist_graph_create_adjacent(world, rank, &other, counts.data(), other, &other, counts.data(),
                                 MPI_INFO_NULL, 0, &made[3]);
  MPI_Neighbor_alltoallv(out.data(), counts.data(), places.data(), MPI_INT, result, swapped.data(),
                         places.data(), MPI_INT, made[0]);
  MPI_Neighbor_allgather(out.data(), 3, MPI_INT, result, 3, MPI_INT, made[1]);
  MPI_Neighbor_allgatherv(out.data(), rank + 1, MPI_INT, result, &counts[other], places.data(),
                          MPI_INT, made[2]);
  MPI_Neighbor_alltoall(out.data(), 5, MPI_INT, result, 5, MPI_INT, made[3]);
  const MPI_Aint place = 0;
  const MPI_Datatype type = MPI_SHORT;
  MPI_Neighbor_alltoallw(out.data(), counts.data(), &place, &type, result, counts.data(), &place,
                         &type, made[3]);
  MPI_Reduce_scatter_block(out.data(), result, 7, MPI_INT, MPI_MAX, world);
}

// Sends the other rank, as the tag, how many microseconds of CPU time it has just used.
void work() {
  const std::clock_t start = std::clock();
  while (std::clock() - start < CLOCKS_PER_SEC / 40) {
  }
  const auto used = static_cast<int>((std::clock() - start) * 1'000'000 / CLOCKS_PER_SEC);
  MPI_Sendrecv_replace(nullptr, 0, MPI_BYTE, 1 - rank, used, 1 - rank, MPI_ANY_TAG, world,
                       MPI_STATUS_IGNORE);
}

void threads() {
  std::vector<std::jthread> all;
  for (int tag = 1; tag <= 3; ++tag) {
    all.emplace_back([tag] {
      for (int turn = 0; turn < 200; ++turn) {
        std::array<MPI_Request, 2> requests{};
        MPI_Irecv(in[tag].data(), 4096, MPI_BYTE, MPI_ANY_SOURCE, tag, world, &requests[0]);
        MPI_Issend(out.data(), tag, MPI_BYTE, 1 - rank, tag, world, &requests[1]);
        MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
      }
    });
  }
}

// Whether memory stayed level while some 8 MB of trace were written.
bool long_run() {
  const auto peak_kib_after = [](int turns) {
    for (int turn = 0; turn < turns; ++turn) {
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Irecv(in[0].data(), 1, MPI_BYTE, rank, 1, world, &request);
      send_tagged(1, rank);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const long early = peak_kib_after(10'000);
  return peak_kib_after(90'000) - early < 1024;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view job = argc > 1 ? argv[1] : "";
  int provided = 0;
  MPI_Init_thread(&argc, &argv, job == "threads" ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  MPI_Comm_rank(world, &rank);
  if (job == "calls") {
    exchanges();
    MPI_Barrier(world);
    wildcards();
    if (rank < 2) {
      rank == 0 ? sender_of_pair() : receiver_of_pair();
    }
    communicators();
    collectives();
  } else if (job == "neighbors") {
    neighbors();
  } else if (job == "work") {
    work();
  } else if (job == "threads") {
    threads();
  }
  const bool is_fine = job != "long" || long_run();
  MPI_Finalize();
  return is_fine ? 0 : 1;
}

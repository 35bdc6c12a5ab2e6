// What the preload adds to a call. Run on one rank with LD_PRELOAD, with or without a trace: rounds
// through MPI_* and straight to PMPI_* take turns, and the median difference is printed.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdio>

namespace {

constexpr int rounds = 101;
constexpr int turns_in_a_round = 2000;

template <class Turn>
double nanoseconds_for(Turn turn) {
  const double started = PMPI_Wtime();
  for (int i = 0; i < turns_in_a_round; ++i) {
    turn();
  }
  return (PMPI_Wtime() - started) * 1e9 / turns_in_a_round;
}

template <class Through, class Direct>
void compare(const char* name, int calls, Through through, Direct direct) {
  std::array<double, rounds> added{};
  for (double& difference : added) {
    difference = (nanoseconds_for(through) - nanoseconds_for(direct)) / calls;
  }
  std::ranges::sort(added);
  std::printf("%-24s %6.1f ns more for each call\n", name, added[rounds / 2]);
}

template <auto receive, auto send, auto wait_for_all>
void exchange() {
  std::array<double, 2> numbers{};
  std::array<MPI_Request, 2> requests{};
  receive(&numbers[0], 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[0]);
  send(&numbers[1], 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[1]);
  wait_for_all(2, requests.data(), MPI_STATUSES_IGNORE);
}

template <auto send, auto receive>
void send_then_receive() {
  double number = 0;
  send(&number, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF);
  receive(&number, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

template <auto probe>
void poll_in_vain() {
  int found = 0;
  probe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
}

template <auto allreduce>
void sum() {
  double number = 0;
  allreduce(MPI_IN_PLACE, &number, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  compare("Irecv, Isend, Waitall", 3, exchange<MPI_Irecv, MPI_Isend, MPI_Waitall>,
          exchange<PMPI_Irecv, PMPI_Isend, PMPI_Waitall>);
  compare("Send, Recv", 2, send_then_receive<MPI_Send, MPI_Recv>,
          send_then_receive<PMPI_Send, PMPI_Recv>);
  compare("Iprobe in vain", 1, poll_in_vain<MPI_Iprobe>, poll_in_vain<PMPI_Iprobe>);
  compare("Allreduce", 1, sum<MPI_Allreduce>, sum<PMPI_Allreduce>);
  MPI_Finalize();
}

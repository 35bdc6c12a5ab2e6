#include "harness/validation/barrier_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

constexpr int max_latecomers = 4;
constexpr int has_left_tag = 1;
// For the word that a rank has left to reach the latecomer.
constexpr Time grace = 200us;

// The first rank to say that it has left, if any does in time.
Rank listen_for(Time span, const Communicator& ranks) {
  const Time deadline = now() + span;
  for (Time left = span; left > Time::zero(); left = deadline - now()) {
    relax(left);
    int found = 0;
    MPI_Status status;
    check_mpi(PMPI_Iprobe(MPI_ANY_SOURCE, has_left_tag, ranks.handle(), &found, &status));
    if (found != 0) {
      return status.MPI_SOURCE;
    }
  }
  return no_rank;
}

std::string arrive_late(Runnable& barrier, const Communicator& ranks, Time usual) {
  const Rank leaver = listen_for(2 * usual + grace, ranks);
  barrier.run({});
  // By name: with MPI_ANY_SOURCE, MPICH on UCX hangs here if several nodes have several ranks.
  for (Rank other = 0; other < ranks.size(); ++other) {
    if (other != ranks.rank()) {
      check_mpi(
          PMPI_Recv(nullptr, 0, MPI_BYTE, other, has_left_tag, ranks.handle(), MPI_STATUS_IGNORE));
    }
  }
  return leaver == no_rank
             ? ""
             : fmt::format("rank {} left before rank {} had entered", leaver, ranks.rank());
}

}  // namespace

std::string find_early_leaver(Runnable& barrier, const Communicator& ranks, Time usual) {
  const int latecomers = std::min(max_latecomers, ranks.size());
  std::string fault;
  for (int i = 0; i < latecomers && fault.empty(); ++i) {
    // Evenly from the first rank to the last.
    const Rank latecomer = i * (ranks.size() - 1) / std::max(latecomers - 1, 1);
    if (ranks.rank() == latecomer) {
      fault = arrive_late(barrier, ranks, usual);
    } else {
      barrier.run({});
      check_mpi(PMPI_Send(nullptr, 0, MPI_BYTE, latecomer, has_left_tag, ranks.handle()));
    }
    fault = ranks.first_text(fault);
  }
  return fault;
}

}  // namespace collbench

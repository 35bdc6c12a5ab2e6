#pragma once

#include <mpi.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <stdexcept>
#include <utility>

// Finds each rank's offset to rank 0's clock, down a binomial tree in log2(P) rounds.
//
// It needs nothing but MPI and this header, so collbench-application can use it too. A clock is a
// function that returns nanoseconds, and the messages have tag 0.
namespace collbench {

struct ClockOffset {
  // When it was measured, by the local clock.
  std::chrono::nanoseconds local{};
  // What to add to the local clock to read rank 0's.
  std::chrono::nanoseconds offset{};
  std::chrono::nanoseconds error{};
};

namespace clock_tree {

inline constexpr int usual_round_trips = 24;

struct Answer {
  std::chrono::nanoseconds time;
  std::chrono::nanoseconds error;
};

inline void check(int code) {
  if (code != MPI_SUCCESS) {
    throw std::runtime_error("an MPI call failed while the clocks were being synchronised");
  }
}

// The parent read its clock between our question and its answer, which bounds the offset from both
// sides. The tightest bounds need not come from the same round trip.
template <class Clock>
ClockOffset ask_parent(MPI_Comm comm, unsigned rank, const Clock& local,
                       int round_trips = usual_round_trips) {
  using std::chrono::nanoseconds;
  const auto parent = static_cast<int>(rank - std::bit_floor(rank));
  nanoseconds lower = nanoseconds::min();
  nanoseconds upper = nanoseconds::max();
  Answer answer{};
  const nanoseconds begun = local();
  for (int trip = 0; trip < round_trips; ++trip) {
    const nanoseconds asked = local();
    check(PMPI_Sendrecv(nullptr, 0, MPI_BYTE, parent, 0, &answer, sizeof answer, MPI_BYTE, parent,
                        0, comm, MPI_STATUS_IGNORE));
    lower = std::max(lower, answer.time - local());
    upper = std::min(upper, answer.time - asked);
  }
  // Clocks that count from different boots do not agree this closely by chance: it is one clock.
  const bool is_same_clock = lower.count() <= 0 && 0 <= upper.count();
  const nanoseconds half_width = (upper - lower) / 2;
  return {.local = begun + (local() - begun) / 2,
          .offset = is_same_clock ? nanoseconds{} : lower + half_width,
          .error = std::chrono::abs(half_width) + answer.error};
}

// `shared` is this rank's reading of rank 0's clock, which is right to within `error`.
template <class Clock>
void answer_children(MPI_Comm comm, unsigned rank, const Clock& shared,
                     std::chrono::nanoseconds error, int round_trips = usual_round_trips) {
  int size = 0;
  check(PMPI_Comm_size(comm, &size));
  for (unsigned step = std::bit_ceil(rank + 1); std::cmp_less(rank + step, size); step *= 2) {
    const auto child = static_cast<int>(rank + step);
    for (int trip = 0; trip < round_trips; ++trip) {
      check(PMPI_Recv(nullptr, 0, MPI_BYTE, child, 0, comm, MPI_STATUS_IGNORE));
      const Answer answer{shared(), error};
      check(PMPI_Send(&answer, sizeof answer, MPI_BYTE, child, 0, comm));
    }
  }
}

}  // namespace clock_tree

// Collective. It holds for a few seconds; SyncedClock also follows the drift.
template <class Clock>
ClockOffset measure_clock_offset(MPI_Comm comm, const Clock& local,
                                 int round_trips = clock_tree::usual_round_trips) {
  int rank = 0;
  clock_tree::check(PMPI_Comm_rank(comm, &rank));
  const ClockOffset own =
      rank > 0 ? clock_tree::ask_parent(comm, rank, local, round_trips) : ClockOffset{};
  clock_tree::answer_children(
      comm, rank, [&] { return local() + own.offset; }, own.error, round_trips);
  return own;
}

}  // namespace collbench

#include "stopwatch.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <limits>

namespace application {
namespace {

constexpr int clock_trips = 20;
// Nearer to a deadline than this, a yield might overshoot it.
constexpr double spin_us = 5;

// From the quickest round trip, in which the teacher most nearly read its clock half way.
double offset_from(int teacher) {
  double quickest = std::numeric_limits<double>::max();
  double offset = 0;
  for (int trip = 0; trip < clock_trips; ++trip) {
    double theirs = 0;
    const double start = local_us();
    PMPI_Sendrecv(nullptr, 0, MPI_BYTE, teacher, 0, &theirs, 1, MPI_DOUBLE, teacher, 0,
                  MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (const double took = local_us() - start; took < quickest) {
      quickest = took;
      offset = theirs - (start + took / 2);
    }
  }
  return offset;
}

void teach(int learner) {
  for (int trip = 0; trip < clock_trips; ++trip) {
    PMPI_Recv(nullptr, 0, MPI_BYTE, learner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    const double mine = local_us();
    PMPI_Send(&mine, 1, MPI_DOUBLE, learner, 0, MPI_COMM_WORLD);
  }
}

}  // namespace

int world_rank() {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

double local_us() {
  using Clock = std::chrono::steady_clock;
  static const Clock::time_point origin = Clock::now();
  return std::chrono::duration<double, std::micro>{Clock::now() - origin}.count();
}

double largest_of_ranks(double value) {
  PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Stopwatch::Stopwatch() {
  int ranks = 0;
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (world_rank() != 0) {
    offset_us_ = offset_from(0);
  }
  for (int learner = 1; world_rank() == 0 && learner < ranks; ++learner) {
    teach(learner);
  }
  std::vector<double> spreading(9);
  for (double& took : spreading) {
    const double last_ready = largest_of_ranks(now_us());
    took = largest_of_ranks(now_us() - last_ready);
  }
  notice_us_ = 2 * median(spreading) + spin_us;
}

double Stopwatch::now_us() const {
  return local_us() + offset_us_;
}

void Stopwatch::wait_until(double deadline_us) const {
  for (double now = now_us(); now < deadline_us; now = now_us()) {
    if (deadline_us - now > spin_us) {
      sched_yield();
    }
  }
}

double Stopwatch::time(Exchange& exchange, EntryPoint entry_point) const {
  exchange.refill();
  const double start = largest_of_ranks(now_us()) + notice_us_;
  wait_until(start);
  exchange.call(entry_point);
  const double end = now_us();
  // The next messages would otherwise reach a peer that is still inside a short call.
  wait_until(end + spin_us);
  const double took = largest_of_ranks(end - start);
  if (largest_of_ranks(exchange.is_right() ? 0 : 1) > 0) {
    throw WrongResult(entry_point == EntryPoint::library ? "a PMPI_ call gave a wrong result"
                                                         : "an MPI_ call gave a wrong result");
  }
  return took;
}

}  // namespace application

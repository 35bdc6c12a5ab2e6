#include "stopwatch.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>

#include "collectives/runtime/mpi/clock_offset.hpp"

namespace application {
namespace {

// Nearer to a deadline than this, a yield might overshoot it.
constexpr double spin_us = 5;

std::chrono::nanoseconds local_time() {
  return std::chrono::steady_clock::now().time_since_epoch();
}

double in_us(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::micro>{time}.count();
}

}  // namespace

int world_rank() {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

double local_us() {
  static const std::chrono::nanoseconds origin = local_time();
  return in_us(local_time() - origin);
}

double max_over_ranks(double value) {
  PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Stopwatch::Stopwatch() {
  // From rank 0's present, since a double holds no nanoseconds of a long uptime.
  std::int64_t origin = local_time().count();
  PMPI_Bcast(&origin, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
  offset_ = collbench::measure_clock_offset(MPI_COMM_WORLD, local_time).offset -
            std::chrono::nanoseconds{origin};
  std::vector<double> broadcast_times(9);
  for (double& took : broadcast_times) {
    const double last_ready = max_over_ranks(now_us());
    took = max_over_ranks(now_us() - last_ready);
  }
  start_delay_us_ = 2 * median(broadcast_times) + spin_us;
}

double Stopwatch::now_us() const {
  return in_us(local_time() + offset_);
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
  const double start = max_over_ranks(now_us()) + start_delay_us_;
  wait_until(start);
  exchange.call(entry_point);
  const double end = now_us();
  // The next messages would otherwise reach a peer that is still inside a short call.
  wait_until(end + spin_us);
  const double took = max_over_ranks(end - start);
  if (max_over_ranks(exchange.is_right() ? 0 : 1) > 0) {
    throw WrongResult(entry_point == EntryPoint::library ? "a PMPI_ call gave a wrong result"
                                                         : "an MPI_ call gave a wrong result");
  }
  return took;
}

}  // namespace application

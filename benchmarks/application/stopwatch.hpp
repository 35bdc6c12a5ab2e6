#pragma once

#include <chrono>
#include <stdexcept>
#include <vector>

#include "exchange.hpp"

// Everything here is collective over MPI_COMM_WORLD, and reaches MPI by PMPI_* alone.
namespace application {

struct WrongResult : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Starts all ranks at one instant of rank 0's clock. Make a new one every few seconds: it does not
// follow drift.
class Stopwatch {
 public:
  Stopwatch();

  // Microseconds from the start until the slowest rank is done. Throws WrongResult on all ranks.
  double time(Exchange& exchange, EntryPoint entry_point) const;

 private:
  double now_us() const;
  void wait_until(double deadline_us) const;

  std::chrono::nanoseconds offset_{};
  // Long enough for all ranks to learn of the start.
  double start_delay_us_ = 0;
};

int world_rank();
double local_us();
double max_over_ranks(double value);
double median(std::vector<double> values);

}  // namespace application

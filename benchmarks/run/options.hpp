#pragma once

#include "benchmarks/sweep/options.hpp"
#include "harness/results/benchmark_flags.hpp"

namespace collbench {

struct RunOptions {
  SweepOptions sweep;
  SamplingOptions sampling;
  std::string output;
  std::string samples;
  std::string timeline;
  bool quick_calibration = false;
  bool force = false;
  bool resume = false;
  bool dry_run = false;
  std::optional<double> time_limit_seconds;
  double watchdog_seconds = 300;
  // For each node. Empty: a share of what it has.
  std::string memory_limit;
  std::string config;
  BenchmarkFlags benchmark;
  // For the record.
  std::vector<std::string> arguments;
};

// Returns the exit status.
int execute(const RunOptions& options);

}  // namespace collbench

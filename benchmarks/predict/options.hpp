#pragma once

#include "benchmarks/sweep/options.hpp"

namespace collbench {

// What `predict` changes in the platform that it is given.
struct ScalingOptions {
  std::vector<int> ranks;
  std::optional<int> ranks_per_node;
  double latency_factor = 1;
  double rate_factor = 1;
  double compute_factor = 1;
};

struct PredictCommandOptions {
  SweepOptions sweep;
  std::string cluster;
  std::string model = "loggpo";
  ScalingOptions scaling;
  std::string trace;
  std::string export_folder;
  std::string output;
  bool force = false;
  // For the record.
  std::vector<std::string> arguments;
};

// Returns the exit status.
int execute(const PredictCommandOptions& options);

}  // namespace collbench

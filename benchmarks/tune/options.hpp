#pragma once

#include "benchmarks/sweep/options.hpp"

namespace collbench {

struct TuneOptions {
  SweepOptions sweep;
  double time_limit_seconds = 300;
  std::string output;
  std::string ompi_rules;
  bool unsafe_ompi_rules = false;
  bool force = false;
  bool resume = false;
};

// Returns the exit status.
int execute(const TuneOptions& options);

}  // namespace collbench

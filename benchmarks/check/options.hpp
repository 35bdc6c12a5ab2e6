#pragma once

#include <optional>
#include <string>

#include "benchmarks/cli/command_line.hpp"

namespace collbench {

struct CheckOptions {
  std::string json;
  std::string expect;
  std::optional<double> time_limit_seconds;
  bool faults_only = false;
  bool force = false;
  Arguments arguments;
};

// Returns the exit status.
int execute(const CheckOptions& options);

}  // namespace collbench

#pragma once

#include "benchmarks/sweep/options.hpp"

namespace collbench {

struct TuneOptions {
  SweepOptions sweep;
  std::optional<double> time_limit_seconds;
  std::string profile;
  std::string output;
  std::string ompi_rules;
  std::string mpich_rules;
  bool unsafe_ompi_rules = false;
  bool force = false;
  bool resume = false;

  // Whichever is given, or empty.
  const std::string& library_rules() const {
    return mpich_rules.empty() ? ompi_rules : mpich_rules;
  }
};

// Both return the exit status. The second is for options with a profile.
int execute(const TuneOptions& options);
int tune_for_program(const TuneOptions& options);

}  // namespace collbench

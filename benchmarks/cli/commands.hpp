#pragma once

#include "benchmarks/cli/options.hpp"

// Each returns the exit status. Under MPI, an InputError is thrown on all ranks or on none.
namespace collbench {

int execute(const PrintText& options);
int execute(const RunOptions& options);
int execute(const ListOptions& options);
int execute(const CalibrateOptions& options);
int execute(const TuneOptions& options);
int execute(const PredictCommandOptions& options);
int execute(const ExplainOptions& options);
int execute(const PatternOptions& options);
int execute(const LabOptions& options);
int execute(const SimOptions& options);

}  // namespace collbench

#pragma once

#include "benchmarks/run/options.hpp"
#include "benchmarks/run/run_environment.hpp"
#include "benchmarks/sweep/sweep.hpp"
#include "harness/results/json_files.hpp"

namespace collbench {

// On rank 0, with the sweep of the largest rank count. Values are as they take effect, so that
// other spellings of a command agree. What is not set has no entry: a later release can then add
// settings and still resume this one's files.
Settings settings_of(const RunOptions& options, const Sweep& sweep, const Launch& launch,
                     const RunEnvironment& environment);

}  // namespace collbench

#pragma once

#include <cstddef>

#include "benchmarks/predict/options.hpp"

// The two forms of `collbench predict`. Both throw InputError.
namespace collbench {

// About 1 GB of schedules and simulation.
inline constexpr std::size_t max_predicted_steps = 5'000'000;

void predict_cases(const PredictCommandOptions& options);
void predict_trace(const PredictCommandOptions& options);

}  // namespace collbench

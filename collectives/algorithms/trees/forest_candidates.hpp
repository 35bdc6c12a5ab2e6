#pragma once

#include "collectives/algorithms/parameters.hpp"
#include "collectives/algorithms/trees/pipeline_cost.hpp"

namespace collbench {

// Below this, a message costs a busy machine far more than calibration saw on an idle one.
inline constexpr Bytes min_pipeline_segment = 8 * KiB;

// The forests worth pricing: few trees before many, lightly loaded before heavily loaded, and
// narrow before wide. Throws Unsupported if none has the fan-out that the parameters ask for.
std::vector<Forest> candidate_forests(const Problem& problem, const PipelineNodes& nodes,
                                      const Parameters& parameters);

}  // namespace collbench

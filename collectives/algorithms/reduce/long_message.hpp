#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

// Segments are combined up a tree that fits the links (see plan_pipeline).
Plan pipeline_reduce(const Request& request);

// Whole vectors within each node, then that pipeline between one rank of each.
Plan two_level_reduce(const Request& request);

}  // namespace collbench

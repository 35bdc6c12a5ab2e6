#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Plan linear_reduce(const Request& request);
Plan chain_reduce(const Request& request);
Plan binary_reduce(const Request& request);
Plan knomial_reduce(const Request& request);
Plan rabenseifner_reduce(const Request& request);

// Segments are combined up a tree that fits the links (see plan_pipeline).
Plan pipeline_reduce(const Request& request);

// Whole vectors within each node, then that pipeline between one rank of each.
Plan two_level_reduce(const Request& request);

}  // namespace collbench

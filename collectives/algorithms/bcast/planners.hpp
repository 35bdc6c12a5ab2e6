#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Plan linear_bcast(const Request& request);
Plan chain_bcast(const Request& request);
Plan binary_bcast(const Request& request);
Plan knomial_bcast(const Request& request);
Plan scatter_allgather_bcast(const Request& request);

// Segments flow down a tree that fits the links (see plan_pipeline).
Plan pipeline_bcast(const Request& request);

// That pipeline between one rank of each node, then the whole message within each node.
Plan two_level_bcast(const Request& request);

}  // namespace collbench

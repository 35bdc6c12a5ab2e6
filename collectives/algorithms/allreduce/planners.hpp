#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Plan recursive_doubling_allreduce(const Request& request);
Plan ring_allreduce(const Request& request);
Plan rabenseifner_allreduce(const Request& request);
Plan reduce_bcast_allreduce(const Request& request);

// Segments go up and come down at once, on a tree that fits the links (see plan_pipeline).
// A leaf moves the vector once each way, where a ring would have it do so twice.
Plan pipeline_allreduce(const Request& request);

// Whole vectors within each node, that pipeline between one rank of each, and back within them.
Plan two_level_allreduce(const Request& request);

}  // namespace collbench

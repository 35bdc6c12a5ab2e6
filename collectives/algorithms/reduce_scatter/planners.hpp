#pragma once

#include "collectives/algorithms/plan.hpp"

// These serve reduce_scatter_block too. Their costs are for blocks of m bytes, so P m in all.
namespace collbench {

Plan pairwise_reduce_scatter(const Request& request);
Plan ring_reduce_scatter(const Request& request);
Plan recursive_halving_reduce_scatter(const Request& request);
Plan forest_reduce_scatter(const Request& request);

}  // namespace collbench

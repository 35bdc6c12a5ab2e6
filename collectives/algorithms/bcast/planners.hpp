#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Plan linear_bcast(const Request& request);
Plan chain_bcast(const Request& request);
Plan binary_bcast(const Request& request);
Plan knomial_bcast(const Request& request);
Plan scatter_allgather_bcast(const Request& request);

}  // namespace collbench

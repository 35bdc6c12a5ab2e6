#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Plan ring_allgather(const Request& request);
Plan recursive_doubling_allgather(const Request& request);
Plan bruck_allgather(const Request& request);
Plan gather_bcast_allgather(const Request& request);
Plan forest_allgather(const Request& request);

}  // namespace collbench

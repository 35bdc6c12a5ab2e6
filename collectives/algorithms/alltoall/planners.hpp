#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Plan bruck_alltoall(const Request& request);
Plan leaders_alltoall(const Request& request);

}  // namespace collbench

#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Plan recursive_doubling_allreduce(const Request& request);
Plan ring_allreduce(const Request& request);
Plan rabenseifner_allreduce(const Request& request);
Plan reduce_bcast_allreduce(const Request& request);
Plan leaders_allreduce(const Request& request);

}  // namespace collbench

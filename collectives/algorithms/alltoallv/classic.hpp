#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Plan linear_alltoallv(const Request& request);
Plan rotated_alltoallv(const Request& request);
Plan pairwise_alltoallv(const Request& request);
Plan windowed_alltoallv(const Request& request);

}  // namespace collbench

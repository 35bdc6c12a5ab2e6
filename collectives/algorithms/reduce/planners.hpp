#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Plan linear_reduce(const Request& request);
Plan chain_reduce(const Request& request);
Plan binary_reduce(const Request& request);
Plan knomial_reduce(const Request& request);
Plan rabenseifner_reduce(const Request& request);

}  // namespace collbench

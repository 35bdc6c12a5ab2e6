#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Plan linear_scatter(const Request& request);
Plan binomial_scatter(const Request& request);

}  // namespace collbench

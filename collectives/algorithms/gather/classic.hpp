#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

// Each serves gather and gatherv.
Plan linear_gather(const Request& request);
Plan windowed_gather(const Request& request);
Plan binomial_gather(const Request& request);

}  // namespace collbench

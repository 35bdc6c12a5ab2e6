#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Plan chain_scan(const Request& request);
Plan recursive_doubling_scan(const Request& request);

}  // namespace collbench

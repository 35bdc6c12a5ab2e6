#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Plan linear_barrier(const Request& request);
Plan tree_barrier(const Request& request);
Plan leaders_barrier(const Request& request);
Plan dissemination_barrier(const Request& request);
Plan recursive_doubling_barrier(const Request& request);

}  // namespace collbench

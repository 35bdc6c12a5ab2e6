#pragma once

#include <vector>

#include "collectives/model/platform/topology.hpp"
#include "collectives/schedule/problem.hpp"

// What the links alone demand of any algorithm. A problem with traffic must hold all counts.
namespace collbench {

// By link, the bytes that must cross it in the busier direction.
std::vector<Bytes> min_link_loads(const Problem& problem, const Topology& topology);

// No schedule is faster than this on links without a burst allowance.
Time link_bound(const Problem& problem, const Topology& topology);

}  // namespace collbench

#pragma once

#include <span>
#include <vector>

#include "collectives/model/groups.hpp"
#include "collectives/model/platform/topology.hpp"
#include "collectives/schedule/problem.hpp"

// What the links alone demand of any algorithm. A problem with traffic must hold all counts.
namespace collbench {

// By link, the bytes that must cross it in the busier direction.
std::vector<Bytes> min_link_loads(const Problem& problem, const Topology& topology);

// No schedule is faster than this on links without a burst allowance.
Time link_bound(const Problem& problem, const Topology& topology);
// The same for groups that run at once, whose loads add up on each link and direction.
Time link_bound(std::span<const Group> groups, const Topology& topology);

}  // namespace collbench

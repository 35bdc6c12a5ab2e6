#pragma once

#include <vector>

#include "collectives/model/platform/platform.hpp"

// Platforms with less detail, for planners that would be misled or slowed by it.
namespace collbench {

// Just these ranks, each on a node of its own with the link of the node that it was on. If all
// ranks share one node, the path within it stands for their links.
Platform as_separate_nodes(const Platform& platform, const std::vector<Rank>& ranks);

// Link, uplink and combining rates that differ by measuring noise alone get their median.
Platform without_noise(Platform platform);

// Gives these ranks their median overheads, latency and rates.
void give_median_speeds(Platform& platform, const std::vector<Rank>& members);

// As an MPI library sees it: the same nodes on one switch, all as fast as the fastest.
Platform without_speeds(Platform platform);

}  // namespace collbench

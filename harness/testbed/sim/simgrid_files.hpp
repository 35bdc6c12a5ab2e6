#pragma once

#include <string>

#include "collectives/model/platform/platform.hpp"

namespace collbench {

// A star, or a star of stars where all nodes are in racks that hang from the top switch. Links are
// full duplex, switches never limit, and each node has its own overheads.
std::string simgrid_platform(const Platform& platform);
// The host of each rank, a line each.
std::string simgrid_hosts(const Platform& platform);

}  // namespace collbench

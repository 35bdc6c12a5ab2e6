#pragma once

#include <string>

#include "collectives/model/platform/platform.hpp"

namespace collbench {

// A star: each node has a full-duplex link to a switch that never limits, and its own overheads.
std::string simgrid_platform(const Platform& platform);
// The host of each rank, a line each.
std::string simgrid_hosts(const Platform& platform);

}  // namespace collbench

#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

// Each serves gather and gatherv.
Plan linear_gather(const Request& request);
Plan windowed_gather(const Request& request);
Plan binomial_gather(const Request& request);

// Gather and gatherv. Every sender spreads its block evenly over the time that the root's link
// or the fullest uplink needs, so that the link stays full and its port queue short.
Plan saturating_gather(const Request& request);

// One rank of each node collects the blocks there and sends them to the root as one message.
Plan two_level_gather(const Request& request);

}  // namespace collbench

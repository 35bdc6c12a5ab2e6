#pragma once

#include <string>

#include "harness/results/network_view.hpp"

namespace collbench {

// Whole lines: the racks, and the links that are busiest in a call that takes `call_time`.
std::string network_text(const NetworkView& network, Time call_time);

}  // namespace collbench

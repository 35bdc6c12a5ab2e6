#pragma once

#include <string>

#include "collectives/schedule/traffic.hpp"

namespace collbench {

// Bare CSV: a line for each sender, a column for each receiver.
std::string format_matrix(const Traffic& traffic);

}  // namespace collbench

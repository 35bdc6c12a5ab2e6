#pragma once

#include "collectives/runtime/variant.hpp"

namespace collbench {

// One for each line of the collective's table of algorithms.
std::vector<Variant> schedule_variants(Collective collective);

}  // namespace collbench

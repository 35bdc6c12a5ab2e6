#pragma once

#include <vector>

#include "collectives/runtime/variant.hpp"

namespace collbench {

bool has_shared_variants(Collective collective);

// `shared` and `two-level-shared`, for the collectives that have them.
std::vector<Variant> shared_variants(Collective collective);

}  // namespace collbench

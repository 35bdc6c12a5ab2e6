#pragma once

#include "collectives/runtime/variant.hpp"

namespace collbench {

inline constexpr const char* automatic_variant_name = "auto";

// `auto`, for the collectives that have a choice.
std::vector<Variant> automatic_variants(Collective collective);

}  // namespace collbench

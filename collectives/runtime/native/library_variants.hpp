#pragma once

#include "collectives/runtime/variant.hpp"

namespace collbench {

inline constexpr const char* library_variant_name = "native";

// The MPI library's own choice.
Variant library_variant(Collective collective);

// Each of the library's algorithms that can be forced. None without a ForcingSession.
std::vector<Variant> forced_variants(Collective collective);

// For settings and files that may name one where none can be forced, or before MPI has started.
bool names_forced_variant(std::string_view name);

}  // namespace collbench

#pragma once

#include "collectives/runtime/native/library_variants.hpp"
#include "collectives/runtime/variant.hpp"

namespace collbench {

// Every variant of a collective on this MPI.
std::vector<Variant> variants_of(Collective collective);

// One variant by its exact name, with parameters: "knomial:radix=8". Throws InputError.
Variant find_variant(Collective collective, const std::string& name);

// The variants of these collectives that the patterns name, as in "native*" or "knomial:radix=8",
// by collective and without repeats. Throws InputError for a pattern that names none.
std::vector<Variant> select_variants(const std::vector<Collective>& collectives,
                                     const std::vector<std::string>& patterns);

}  // namespace collbench

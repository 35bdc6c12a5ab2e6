#pragma once

#include <optional>

#include "collectives/selection/variants.hpp"

namespace collbench {

// What the MPI library runs, where that is known: Open MPI 4.1's and 5's default for an alltoall,
// an alltoallv or a short reduce on few ranks. The order of an exchange's steps, and of the ranks
// that leave the call before it, decides which answers wait behind data. A guess at the fastest
// algorithm misses that.
std::optional<Variant> known_library_choice(const Problem& problem);

}  // namespace collbench

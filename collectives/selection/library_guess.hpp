#pragma once

#include "collectives/selection/pricing.hpp"

namespace collbench {

// The MPI library does not say what it runs, so predictions take one of our schedules in its place.

// For the library's own choice. It cannot see speeds, so it takes what would be best if all ranks
// were like the fastest.
Variant guess_library_choice(const ScaledDownProblem& scaled_down);

// For one of its forced algorithms: ours that moves the data in the same way, if there is one.
std::optional<Variant> stand_in_for(const Variant& forced);

}  // namespace collbench

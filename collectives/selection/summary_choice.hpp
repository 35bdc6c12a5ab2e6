#pragma once

#include <optional>

#include "collectives/selection/tuning.hpp"
#include "collectives/selection/variants.hpp"

// Choosing for counts that differ by pair, when no rank holds them all. Everything here takes time
// and memory in proportion to the ranks, and gives all of them the same answer.
namespace collbench {

// What the rules choose whatever the counts and the root. Nothing if these may matter.
std::optional<Variant> choose_for_any_counts(Collective collective, const Platform& platform,
                                             const Tuning& tuning);

// The model's choice for an exchange of which only Problem::summary is known.
Variant choose_by_summary(const Problem& problem, const Platform& platform);

// Whether the call moves enough for every rank to hold all counts and plan from them.
bool affords_all_counts(const TrafficSummary& summary, int ranks);
// What runs instead of a variant whose plan costs too much. It may be the MPI library.
Variant local_stand_in(Collective collective, const Platform& platform);

// About how long the call takes, if its traffic is spread evenly over the links.
Time rough_time(const TrafficSummary& summary, const Platform& platform);

}  // namespace collbench

#pragma once

#include "collectives/algorithms/plan.hpp"

// Whole messages along the trees of speed_aware.hpp, for when the cost per message decides.
namespace collbench {

// Each serves bcast, reduce and gather, as far as its tree suits them. `greedy` serves scatter too.
Plan fastest_first_plan(const Request& request);
Plan slowest_first_plan(const Request& request);
Plan greedy_plan(const Request& request);
Plan optimal_plan(const Request& request);
Plan two_class_plan(const Request& request);
Plan earliest_edge_plan(const Request& request);
Plan earliest_edge_lookahead_plan(const Request& request);
Plan speed_binomial_plan(const Request& request);
Plan logp_plan(const Request& request);

Plan size_aware_gatherv(const Request& request);
Plan greedy_allreduce(const Request& request);

inline constexpr const char* greedy_description =
    "The best of a few fastest-first trees, for any speeds";
inline constexpr const char* optimal_description =
    "The best tree in the model, for few speed classes";

}  // namespace collbench

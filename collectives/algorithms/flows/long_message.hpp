#pragma once

#include "collectives/algorithms/plan.hpp"

// Bcast, reduce and allreduce for when the links decide.
namespace collbench {

// Segments flow along trees that fit the links (see plan_pipeline). In an allreduce a leaf moves
// its share of the vector once each way, where a ring would have it do so twice.
Plan pipeline_plan(const Request& request);

// Whole vectors within each node, and that pipeline between one rank of each.
// Cost: the pipeline's, plus log R whole vectors each way in a node of R ranks.
Plan two_level_plan(const Request& request);

inline constexpr const char* paced_pipeline_description =
    "The pipeline, with segments setting out at the slowest link's pace";
inline constexpr const char* forest_description =
    "Paced segments over a few trees that together keep every link and uplink busy";

}  // namespace collbench

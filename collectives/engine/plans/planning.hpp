#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "collectives/engine/arguments/call_layout.hpp"
#include "collectives/engine/plans/plan_cache.hpp"
#include "collectives/selection/variants.hpp"

// From one rank's arguments to a plan that all ranks share. Those given `ranks` are collective.
namespace collbench {

// Without a pattern that takes a message to agree on.
PlanKey key_of(const Arguments& call, const CallLayout& layout, int ranks);

// Only counts that differ by pair take an exchange. Without a root, that gives just their summary.
Problem problem_of(const PlanKey& key, const Arguments& call, const CallLayout& layout,
                   const Communicator& ranks);

// Leaves the plan with the MPI library if the variant cannot serve the problem. Counts that were
// only summarised are gathered if the variant needs them and the call can afford it.
void prepare_plan(ReadyPlan& plan, const Variant& variant, const Problem& problem,
                  Communicator& ranks, const Platform& platform);

// For a local variant on connected ranks. It involves no other rank.
void prepare_alone(ReadyPlan& plan, const Variant& variant, const Problem& problem,
                   const Communicator& ranks, const Platform& platform);

// For a call that must not block: the plan's schedule, or one to stand in for a variant that is
// none. Null for the MPI library's non-blocking call. It involves no other rank.
std::shared_ptr<const CompiledSchedule> schedule_to_start(const ReadyPlan& plan,
                                                          const Problem& problem,
                                                          const Communicator& ranks,
                                                          const Platform& platform);

// The most that one rank sends or receives, were all sent directly.
Bytes busiest_rank(const Problem& problem);

}  // namespace collbench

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

// A digest of all counts where they differ by pair, for one 8-byte collective.
std::uint64_t agree_on_pattern(const Arguments& call, const CallLayout& layout,
                               const Communicator& ranks);
// Only counts that differ by pair take an exchange.
Problem problem_of(const PlanKey& key, const Arguments& call, const CallLayout& layout,
                   const Communicator& ranks);

// Leaves the plan with the MPI library if the variant cannot serve the problem.
void prepare_plan(ReadyPlan& plan, const Variant& variant, const Problem& problem,
                  Communicator& ranks, const Platform& platform);

// For a call that must not block: the plan's schedule, or one to stand in for a variant that is
// none. Null for the MPI library's non-blocking call. It involves no other rank.
std::shared_ptr<const CompiledSchedule> schedule_to_start(const ReadyPlan& plan,
                                                          const Problem& problem,
                                                          const Communicator& ranks,
                                                          const Platform& platform);

// The most that one rank sends or receives, were all sent directly.
Bytes busiest_rank(const Problem& problem);

}  // namespace collbench

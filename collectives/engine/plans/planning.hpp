#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "collectives/engine/arguments/call_layout.hpp"
#include "collectives/engine/plans/plan_cache.hpp"
#include "collectives/selection/variants.hpp"

// From one rank's arguments to a plan that all ranks share. Those given `ranks` are collective.
namespace collbench {

// Without its pattern.
PlanKey key_of(const Arguments& call, const CallLayout& layout);

// A digest of all counts of a gatherv or an alltoallv, for one 8-byte collective.
std::uint64_t agree_on_pattern(const Arguments& call, const CallLayout& layout,
                               const Communicator& ranks);
std::shared_ptr<const Traffic> exchange_traffic(const Arguments& call, const CallLayout& layout,
                                                const Communicator& ranks);

// Leaves the plan with the MPI library if the variant cannot serve the problem.
void prepare_plan(ReadyPlan& plan, const Variant& variant, const Problem& problem,
                  Communicator& ranks, const Platform& platform);

// The most that one rank sends or receives, were all sent directly.
Bytes busiest_rank(const Problem& problem);

}  // namespace collbench

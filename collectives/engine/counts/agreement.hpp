#pragma once

#include "collectives/engine/arguments/call_layout.hpp"
#include "collectives/engine/plans/plan_cache.hpp"

// What ranks know, and what they tell each other, of counts that differ by pair.
namespace collbench {

// The rank's own row and column.
std::shared_ptr<const Traffic> own_traffic(const Arguments& call, const CallLayout& layout,
                                           Rank rank, int ranks);
Problem problem_with(const PlanKey& key, std::shared_ptr<const Traffic> traffic);

struct AgreedCounts {
  // Of all counts.
  std::uint64_t digest = 0;
  TrafficSummary summary;
};

// Collective: one allreduce of these 48 bytes, or a broadcast if there is a root.
AgreedCounts agree_on_counts(const Arguments& call, const Traffic& own, const Communicator& ranks);

// Collective: a problem to choose a variant for. It has the root's counts, which are one for each
// rank. Without a root it has only the summary.
Problem problem_to_choose_for(const PlanKey& key, std::shared_ptr<const Traffic> own,
                              const TrafficSummary& summary, const Communicator& ranks);

}  // namespace collbench

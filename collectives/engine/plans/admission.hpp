#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "collectives/engine/plans/plan_cache.hpp"

// Keeps calls that never repeat from costing more than the MPI library's own. All ranks feed
// these the same history, so all get the same answers.
namespace collbench {

// Decides whether a call that has no plan gets one, or is passed on.
class Admission {
 public:
  // `calls` counts the communicator's calls so far.
  bool admits(const PlanKey& key, std::int64_t calls);

 private:
  bool admits_reduction(const PlanKey& key);
  bool admits_repeat(std::uint64_t digest, std::int64_t calls);

  ByCollective<int> admitted_at_first_sight_;
  std::vector<std::uint64_t> recently_refused_;
  // A token bucket: the call count at which all plans for repeats have been earned.
  std::int64_t bucket_full_at_ = 0;
  std::map<std::pair<Collective, int>, std::vector<std::uint64_t>> reductions_by_magnitude_;
};

}  // namespace collbench

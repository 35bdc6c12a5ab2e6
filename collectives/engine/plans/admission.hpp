#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "collectives/engine/plans/library_reductions.hpp"
#include "collectives/engine/plans/plan_cache.hpp"

// Keeps calls that never repeat from costing more than the MPI library's own. All ranks feed
// these the same history, so all get the same answers.
namespace collbench {

// Decides whether a call that has no plan gets one, or is passed on.
class Admission {
 public:
  static constexpr std::int64_t min_calls_per_plan = 64;

  Admission() = default;
  explicit Admission(const LibraryReductions& passed_on) : library_reductions_{passed_on} {}

  // `calls` counts the communicator's calls so far, and `price` is how many of them pay for a plan.
  bool admits(const PlanKey& key, std::int64_t calls, std::int64_t price = min_calls_per_plan);

  // These three are for reductions. One can be withdrawn until a plan has served it.
  bool has_admitted(const PlanKey& key) const;
  void withdraw(const PlanKey& key);
  bool began_with_library(const PlanKey& key) const {
    return library_reductions_.contains(key.collective, key.bytes, key.arithmetic);
  }

 private:
  bool admits_reduction(const PlanKey& key);
  bool admits_repeat(std::uint64_t digest, std::int64_t calls, std::int64_t price);

  ByCollective<int> admitted_at_first_sight_;
  std::vector<std::uint64_t> recently_refused_;
  // A token bucket: the call count at which all plans for repeats have been earned.
  std::int64_t bucket_full_at_ = 0;
  std::map<std::pair<Collective, int>, std::vector<std::uint64_t>> reductions_by_magnitude_;
  LibraryReductions library_reductions_;
};

}  // namespace collbench

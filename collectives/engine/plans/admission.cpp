#include "collectives/engine/plans/admission.hpp"

#include <algorithm>
#include <bit>

namespace collbench {
namespace {

// Fewer than the cache holds, so that a cycle too long for the cache does not look like repeats.
constexpr std::size_t refusals_remembered = PlanCache::max_plans / 2;
// So many calls of each collective get a plan at first sight; later ones must come again.
constexpr int free_size_plans = 64;
constexpr int free_pattern_plans = 8;
constexpr std::int64_t calls_per_plan = 64;
constexpr std::int64_t max_burst_of_plans = 32;
constexpr std::size_t reductions_per_magnitude = 24;

}  // namespace

bool Admission::admits(const PlanKey& key, std::int64_t calls) {
  if (combines(key.collective)) {
    return admits_reduction(key);
  }
  if (int& admitted = admitted_at_first_sight_[key.collective];
      admitted < (has_traffic(key.collective) ? free_pattern_plans : free_size_plans)) {
    ++admitted;
    return true;
  }
  return admits_repeat(key.digest(), calls);
}

// Another algorithm would round differently, so the first answer for a reduction is final.
bool Admission::admits_reduction(const PlanKey& key) {
  const auto magnitude = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(key.bytes)));
  std::vector<std::uint64_t>& admitted = reductions_by_magnitude_[{key.collective, magnitude}];
  const std::uint64_t digest = key.digest();
  if (std::ranges::find(admitted, digest) != admitted.end()) {
    return true;
  }
  if (admitted.size() == reductions_per_magnitude) {
    return false;
  }
  admitted.push_back(digest);
  return true;
}

bool Admission::admits_repeat(std::uint64_t digest, std::int64_t calls) {
  recently_refused_.resize(refusals_remembered);
  if (std::exchange(recently_refused_[digest % refusals_remembered], digest) != digest ||
      bucket_full_at_ - calls >= max_burst_of_plans * calls_per_plan) {
    return false;
  }
  bucket_full_at_ = std::max(bucket_full_at_, calls) + calls_per_plan;
  return true;
}

}  // namespace collbench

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

std::pair<Collective, int> magnitude_of(const PlanKey& key) {
  return {key.collective, std::bit_width(static_cast<std::uint64_t>(key.bytes))};
}

}  // namespace

bool Admission::admits(const PlanKey& key, std::int64_t calls) {
  if (combines(key.collective)) {
    const std::optional<bool> verdict = final_verdict(key);
    if (!verdict) {
      reductions_by_magnitude_[magnitude_of(key)].push_back(key.digest());
    }
    return verdict.value_or(true);
  }
  if (int& admitted = admitted_at_first_sight_[key.collective];
      admitted < (has_traffic(key.collective) ? free_pattern_plans : free_size_plans)) {
    ++admitted;
    return true;
  }
  return admits_repeat(key.digest(), calls);
}

// Another algorithm would round differently, so the first answer for a reduction is final.
std::optional<bool> Admission::final_verdict(const PlanKey& key) const {
  const auto found = reductions_by_magnitude_.find(magnitude_of(key));
  if (found == reductions_by_magnitude_.end()) {
    return std::nullopt;
  }
  const std::vector<std::uint64_t>& admitted = found->second;
  if (std::ranges::find(admitted, key.digest()) != admitted.end()) {
    return true;
  }
  return admitted.size() == reductions_per_magnitude ? std::optional{false} : std::nullopt;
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

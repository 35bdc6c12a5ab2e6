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
constexpr std::int64_t max_burst_of_plans = 32;
constexpr std::size_t reductions_per_magnitude = 24;

std::pair<Collective, int> magnitude_of(const PlanKey& key) {
  return {key.collective, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(key.bytes)))};
}

}  // namespace

bool Admission::admits(const PlanKey& key, std::int64_t calls, std::int64_t price) {
  if (combines(key.collective)) {
    return admits_reduction(key);
  }
  if (int& admitted = admitted_at_first_sight_[key.collective];
      admitted < (has_traffic(key.collective) ? free_pattern_plans : free_size_plans)) {
    ++admitted;
    return true;
  }
  return admits_repeat(key.digest(), calls, price);
}

bool Admission::has_admitted(const PlanKey& key) const {
  const auto admitted = reductions_by_magnitude_.find(magnitude_of(key));
  return admitted != reductions_by_magnitude_.end() &&
         std::ranges::count(admitted->second, key.digest()) > 0;
}

void Admission::withdraw(const PlanKey& key) {
  std::erase(reductions_by_magnitude_[magnitude_of(key)], key.digest());
  library_reductions_.add(key.collective, key.bytes, key.arithmetic);
}

// Another algorithm would round differently, so the first answer for a reduction is final.
bool Admission::admits_reduction(const PlanKey& key) {
  if (has_admitted(key)) {
    return true;
  }
  auto& admitted = reductions_by_magnitude_[magnitude_of(key)];
  if (admitted.size() == reductions_per_magnitude || began_with_library(key)) {
    return false;
  }
  admitted.push_back(key.digest());
  return true;
}

bool Admission::admits_repeat(std::uint64_t digest, std::int64_t calls, std::int64_t price) {
  recently_refused_.resize(refusals_remembered);
  if (std::exchange(recently_refused_[digest % refusals_remembered], digest) != digest ||
      bucket_full_at_ - calls >= max_burst_of_plans * min_calls_per_plan) {
    return false;
  }
  bucket_full_at_ = std::max(bucket_full_at_, calls) + price;
  return true;
}

}  // namespace collbench

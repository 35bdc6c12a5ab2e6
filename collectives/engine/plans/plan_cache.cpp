#include "collectives/engine/plans/plan_cache.hpp"

#include <algorithm>

#include "collectives/base/random.hpp"

namespace collbench {

std::uint64_t PlanKey::digest() const {
  const int flags = static_cast<int>(collective) * 4 + (commutative ? 2 : 0) + (in_place ? 1 : 0);
  const std::uint64_t kind = scramble((std::uint64_t{1} * root << 8) + flags + 1) + element_size;
  return scramble(scramble(scramble(kind) + bytes) + pattern);
}

ReadyPlan* PlanCache::find(const PlanKey& key) const {
  const auto found = plans_.find(key);
  return found == plans_.end() ? nullptr : found->second.get();
}

ReadyPlan& PlanCache::insert(std::unique_ptr<ReadyPlan> plan) {
  while (plans_.size() >= max_plans || bytes_ + plan->footprint > max_bytes) {
    const auto oldest = std::ranges::min_element(
        plans_, {}, [](const auto& entry) { return entry.second->last_used; });
    bytes_ -= oldest->second->footprint;
    plans_.erase(oldest);
  }
  bytes_ += plan->footprint;
  const PlanKey key = plan->key;
  return *(plans_[key] = std::move(plan));
}

void PlanCache::clear() {
  plans_.clear();
  bytes_ = 0;
}

}  // namespace collbench

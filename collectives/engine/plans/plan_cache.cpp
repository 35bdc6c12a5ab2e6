#include "collectives/engine/plans/plan_cache.hpp"

#include <algorithm>

#include "collectives/base/random.hpp"

namespace collbench {

std::uint64_t PlanKey::digest() const {
  const int flags = static_cast<int>(collective) * 16 + static_cast<int>(arithmetic) * 4 +
                    (commutative ? 2 : 0) + (in_place ? 1 : 0);
  const std::uint64_t kind = scramble((std::uint64_t{1} * root << 16) + flags + 1) + element_size;
  return scramble(scramble(scramble(kind) + bytes) + pattern);
}

ReadyPlan* PlanCache::look_up(const PlanKey& key) {
  const auto found = plans_.find(key);
  return last_found_ = found == plans_.end() ? nullptr : found->second.get();
}

ReadyPlan& PlanCache::insert(std::unique_ptr<ReadyPlan> plan) {
  while (plans_.size() >= max_plans || bytes_ + plan->footprint > max_bytes) {
    const auto oldest = std::ranges::min_element(
        plans_, {}, [](const auto& entry) { return entry.second->last_used; });
    erase(oldest->first);
  }
  bytes_ += plan->footprint;
  const PlanKey key = plan->key;
  return *(plans_[key] = std::move(plan));
}

void PlanCache::erase(PlanKey key) {
  last_found_ = nullptr;
  bytes_ -= plans_.extract(key).mapped()->footprint;
}

void PlanCache::clear() {
  last_found_ = nullptr;
  plans_.clear();
  bytes_ = 0;
}

}  // namespace collbench

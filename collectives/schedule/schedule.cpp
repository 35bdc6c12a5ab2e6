#include "collectives/schedule/schedule.hpp"

#include <numeric>

namespace collbench {

Dependents::Dependents(const Schedule& schedule) : starts_(schedule.steps.size() + 1) {
  for (const Step& step : schedule.steps) {
    for (const StepId earlier : step.after) {
      ++starts_[earlier];
    }
  }
  // Each entry starts as the end of its list and moves back to the start as the list fills.
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  dependents_.resize(starts_.back());
  for (auto id = static_cast<StepId>(schedule.steps.size()) - 1; id >= 0; --id) {
    for (const StepId earlier : schedule.steps[id].after) {
      dependents_[--starts_[earlier]] = id;
    }
  }
}

}  // namespace collbench

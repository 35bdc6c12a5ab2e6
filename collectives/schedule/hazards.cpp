#include "collectives/schedule/hazards.hpp"

namespace collbench {

Hazards::Stretches::iterator Hazards::cut_at(Bytes offset) {
  const auto next = stretches_.upper_bound(offset);
  return stretches_.try_emplace(next, offset, std::prev(next)->second);
}

void Hazards::read(StepId step, Range range, std::vector<StepId>& after) {
  const auto end = cut_at(range.end());
  for (auto stretch = cut_at(range.offset); stretch != end; ++stretch) {
    after.push_back(stretch->second.writer);
    stretch->second.readers.push_back(step);
  }
}

void Hazards::write(StepId step, Range range, std::vector<StepId>& after) {
  const auto end = cut_at(range.end());
  const auto first = cut_at(range.offset);
  for (auto stretch = first; stretch != end; ++stretch) {
    const auto& [writer, readers] = stretch->second;
    if (readers.empty()) {
      after.push_back(writer);
    }
    after.insert(after.end(), readers.begin(), readers.end());
  }
  first->second = {step, {}};
  stretches_.erase(std::next(first), end);
}

}  // namespace collbench

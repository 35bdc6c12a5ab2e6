#include "collectives/algorithms/plan.hpp"

#include "collectives/base/errors.hpp"

namespace collbench {

void require_commutative(const Problem& problem, const std::string& reason) {
  if (!problem.commutative && problem.ranks > 1) {
    throw Unsupported("needs a commutative operation: " + reason);
  }
}

Schedule schedule_of(const Plan& plan, const Problem& problem, Rank rank) {
  Builder builder{problem, rank};
  plan.build(builder);
  return std::move(builder).finish();
}

std::vector<Schedule> schedules_of(const Plan& plan, const Problem& problem) {
  return *schedules_within(SIZE_MAX, plan, problem);
}

std::optional<std::vector<Schedule>> schedules_within(std::size_t max_steps, const Plan& plan,
                                                      const Problem& problem) {
  std::vector<Schedule> schedules;
  schedules.reserve(problem.ranks);
  std::size_t steps = 0;
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    steps += schedules.emplace_back(schedule_of(plan, problem, rank)).steps.size();
    if (steps > max_steps) {
      return std::nullopt;
    }
  }
  return schedules;
}

}  // namespace collbench

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Schedule schedule_of(const Plan& plan, const Problem& problem, Rank rank) {
  Builder builder{problem, rank};
  plan.build(builder);
  return std::move(builder).finish();
}

std::vector<Schedule> schedules_of(const Plan& plan, const Problem& problem) {
  std::vector<Schedule> schedules;
  schedules.reserve(problem.ranks);
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    schedules.push_back(schedule_of(plan, problem, rank));
  }
  return schedules;
}

}  // namespace collbench

#include "collectives/runtime/executor/schedule_variants.hpp"

#include "collectives/runtime/executor/execution.hpp"

namespace collbench {
namespace {

Variant schedule_variant(const Algorithm& algorithm) {
  return {.collective = algorithm.collective,
          .family = algorithm.name,
          .kind = algorithm.kind,
          .description = algorithm.description,
          .needs = algorithm.needs,
          .can_be_throttled = true,
          .defaults = algorithm.defaults,
          .parameters = algorithm.defaults,
          .make =
              [planner = algorithm.planner](const Problem& problem, const RunContext& context,
                                            const Parameters& parameters) {
                Plan plan = planner({problem, context.platform, parameters});
                auto schedule = std::make_shared<const CompiledSchedule>(
                    schedule_of(plan, problem, context.communicator.rank()), context.communicator,
                    problem.element_size);
                return Prepared{.runnable = std::make_unique<Execution>(schedule, context.scratch,
                                                                        context.throttle),
                                .plan = plan,
                                .compiled = schedule,
                                .detail = plan.detail};
              },
          .planner = algorithm.planner};
}

}  // namespace

std::vector<Variant> schedule_variants(Collective collective) {
  std::vector<Variant> variants;
  for (const Algorithm& algorithm : algorithm_table(collective).algorithms) {
    variants.push_back(schedule_variant(algorithm));
  }
  return variants;
}

}  // namespace collbench

// Every schedule, `native` and `auto` of every collective, run in every mode and validated.
#include <gtest/gtest.h>

#include "collectives/algorithms/tests/random_cases.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/runtime/native/native.hpp"
#include "collectives/selection/variants.hpp"
#include "harness/validation/workload.hpp"

namespace collbench {
namespace {

struct Shape {
  Bytes bytes;
  bool in_place;
  bool commutative;
};

// The largest is past the size that shared memory sends eagerly.
constexpr Shape shapes[] = {
    {0, false, true}, {5000, true, true}, {52, false, false}, {1000, true, false}};

Problem problem_of(Random& random, Collective collective, int ranks, Shape shape) {
  Problem problem{.collective = collective,
                  .ranks = ranks,
                  .root = has_root(collective) ? random.below(ranks) : 0,
                  .bytes = shape.bytes,
                  .element_size = combines(collective) ? Bytes{sizeof(int)} : 1,
                  .commutative = shape.commutative || !combines(collective),
                  .in_place = shape.in_place};
  if (has_traffic(collective)) {
    problem.traffic = random_traffic(random, problem);
  } else if (has_shares(collective)) {
    problem.shares = random_shares(random, problem);
  }
  return problem;
}

// A persistent call is started twice, the second time without a test.
std::string fault_of_calls(Runnable& runnable, Workload& workload, CallMode mode) {
  if (mode == CallMode::persistent) {
    runnable.bind(workload.call());
  }
  std::string fault;
  for (int call = 0; call < (mode == CallMode::persistent ? 2 : 1); ++call) {
    workload.refill();
    if (mode == CallMode::blocking) {
      runnable.run(workload.call());
    } else {
      runnable.start(workload.call());
      if (call == 0) {
        runnable.test();
      }
      runnable.wait();
    }
    fault += workload.find_fault();
  }
  return fault;
}

bool is_meant_to_run(const Variant& variant, const Problem& problem, CallMode mode) {
  if (mode != CallMode::blocking && !variant.why_only_blocking().empty()) {
    return false;
  }
  return variant.planner != nullptr || variant.kind == VariantKind::automatic ||
         (variant.kind == VariantKind::library && library_has_call(problem.collective, mode));
}

void validate(const Variant& variant, const Problem& problem, const RunContext& context,
              const Reduction& reduction) {
  const Problem known = problem.traffic ? own_view(problem, context.communicator.rank()) : problem;
  const std::string label =
      variant.name() + ", " + name_of(context.mode) + ", " + describe(problem);
  try {
    const Prepared prepared = variant.prepare(known, context);
    Workload workload{known, context.communicator.rank(), reduction};
    EXPECT_EQ(fault_of_calls(*prepared.runnable, workload, context.mode), "") << label;
  } catch (const Unsupported& why) {
    const bool lacks_partner = is_point_to_point(problem.collective) && problem.ranks == 1;
    EXPECT_TRUE(lacks_partner || (!problem.commutative && variant.planner != nullptr))
        << label << ": " << why.what();
  }
}

class EveryMode : public testing::TestWithParam<Collective> {};

// Nine ranks divide into 9, 8 + 1, 7 + 2, 6 + 3 and 5 + 4.
TEST_P(EveryMode, ValidatesOnEveryRankCount) {
  const Communicator world = Communicator::duplicate(MPI_COMM_WORLD);
  const Reduction sum{"int", "sum"};
  const Reduction ordered{"int", "noncommutative"};
  const std::vector<Variant> variants = variants_of(GetParam());
  for (int fewer = 0; fewer <= world.size() / 2; ++fewer) {
    const Communicator group = world.split(world.rank() < fewer ? 0 : 1);
    const Platform platform = with_speeds(nominal_platform(group.size()), {1, 1, 0.25});
    Random random{static_cast<std::uint64_t>(GetParam()), static_cast<std::uint64_t>(group.size())};
    for (const Shape& shape : shapes) {
      const Problem problem = problem_of(random, GetParam(), group.size(), shape);
      // After an in-place MPI_Ialltoallv in which a rank is silent, Open MPI 4.1 hangs in later
      // non-blocking calls on the same communicator.
      const Communicator fresh = Communicator::duplicate(group.handle());
      for (const CallMode mode : call_modes) {
        for (const Variant& variant : variants) {
          if (is_meant_to_run(variant, problem, mode)) {
            validate(variant, problem, {.communicator = fresh, .platform = platform, .mode = mode},
                     problem.commutative ? sum : ordered);
          }
        }
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Collectives, EveryMode, testing::ValuesIn(all_collectives()),
                         [](const auto& test) { return name_of(test.param); });

}  // namespace
}  // namespace collbench

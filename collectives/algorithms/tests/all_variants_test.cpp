#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <tuple>

#include "collectives/algorithms/tests/random_cases.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/model/bounds.hpp"
#include "collectives/model/predictor/predictor.hpp"
#include "collectives/schedule/checker/checker.hpp"

namespace collbench {
namespace {

constexpr int max_ranks = 33;

bool same_step(const Step& one, const Step& other) {
  const auto fields = [](const Step& step) {
    return std::tie(step.action, step.synchronous, step.peer, step.tag, step.source, step.target,
                    step.delay, step.after);
  };
  return fields(one) == fields(other);
}

// The request is spoilt before the plan is used, which shows a plan that still refers to it.
Plan plan_and_forget(const Algorithm& algorithm, const Problem& problem, const Platform& platform,
                     const Parameters& parameters) {
  const auto problem_copy = std::make_unique<Problem>(problem);
  const auto platform_copy = std::make_unique<Platform>(platform);
  if (problem.traffic) {
    problem_copy->traffic = std::make_shared<Traffic>(*problem.traffic);
  }
  const auto request =
      std::make_unique<Request>(Request{*problem_copy, *platform_copy, parameters});
  Plan plan = algorithm.planner(*request);
  *problem_copy = {};
  *platform_copy = {};
  request->parameters = {};
  return plan;
}

class EveryVariant : public testing::TestWithParam<std::size_t> {
 protected:
  const Algorithm& algorithm = algorithms()[GetParam()];
  int served = 0;

  // Returns the schedules, or none for a refusal.
  std::vector<Schedule> check(const Problem& problem, const Platform& platform,
                              const Parameters& parameters) {
    SCOPED_TRACE(algorithm.name + format_parameters(parameters) + ": " + describe(problem));
    Plan plan;
    try {
      plan = plan_and_forget(algorithm, problem, platform, parameters);
    } catch (const Unsupported& refusal) {
      const std::string reason = refusal.what();
      const auto mentions = [&](const char* word) { return reason.find(word) != reason.npos; };
      EXPECT_TRUE((!problem.commutative && mentions("commutative")) || mentions("budget") ||
                  (problem.ranks == 1 && is_point_to_point(problem.collective)))
          << reason;
      return {};
    }
    ++served;
    std::vector<Schedule> schedules = schedules_of(plan, problem);
    EXPECT_EQ(find_fault(problem, schedules).value_or(""), "");
    if (problem.traffic && !algorithm.needs.all_counts) {
      for (Rank rank = 0; rank < problem.ranks; ++rank) {
        const Problem layout = own_view(problem, rank);
        const Schedule own =
            schedule_of(algorithm.planner({layout, platform, parameters}), layout, rank);
        EXPECT_TRUE(std::ranges::equal(own.steps, schedules[rank].steps, same_step))
            << "rank " << rank << " depends on counts that it does not know";
      }
    }
    return schedules;
  }
};

TEST_P(EveryVariant, SolvesRandomProblems) {
  int tried = 0;
  for (int ranks = 1; ranks <= max_ranks; ++ranks) {
    // Few ranks are cheap to check, and have most of the special cases.
    for (int seed = 0; seed < (ranks <= 9 ? 24 : 4) && !HasFailure(); ++seed, ++tried) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      Random random(seed, ranks);
      const Problem problem = random_problem(random, algorithm.collective, ranks);
      const Platform platform = random_platform(random, ranks);
      check(problem, platform, random_parameters(random, algorithm.defaults, problem));
    }
  }
  EXPECT_GT(served, tried / 2);
}

// The platform is cut out of a larger one, as for a sub-communicator.
TEST_P(EveryVariant, SolvesProblemsOnRandomRacksAndNeverBeatsTheBound) {
  for (int seed = 0; seed < (algorithm.needs.speeds ? 40 : 8) && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed);
    const int ranks = 2 + random.below(15);
    std::vector<Rank> members(ranks + random.below(2) * random.below(ranks));
    std::iota(members.begin(), members.end(), 0);
    Platform whole =
        with_random_racks(random, random_platform(random, static_cast<int>(members.size())));
    whole.burst = 0;
    if (seed % 3 == 1) {
      whole.port_queue = (16 * KiB) << (seed % 5);
    }
    random.shuffle(members);
    members.resize(ranks);
    const Platform platform = whole.subset(members);
    Problem problem = random_problem(random, algorithm.collective, ranks, 128 * KiB);
    problem.commutative = problem.commutative || seed % 4 != 3;
    const Parameters parameters =
        seed % 2 == 0 ? algorithm.defaults : random_parameters(random, algorithm.defaults, problem);
    if (const auto schedules = check(problem, platform, parameters); !schedules.empty()) {
      EXPECT_GE(predict(schedules, platform).finish, lower_bound(problem, platform));
    }
  }
  EXPECT_GT(served, 4);
}

TEST_P(EveryVariant, SolvesTinyAndHugeProblemsWithItsDefaults) {
  constexpr int ranks = 3;
  for (const Bytes bytes : {Bytes{0}, Bytes{8}, 3 * GiB}) {
    Problem problem{.collective = algorithm.collective, .ranks = ranks, .bytes = bytes};
    problem.root = has_root(problem.collective) ? 1 : 0;
    problem.element_size = combines(problem.collective) ? 8 : 1;
    if (has_traffic(problem.collective)) {
      const std::vector<Transfer> inwards{{0, 1, bytes}, {2, 1, bytes}};
      const std::vector<Transfer> outwards{{1, 0, bytes}, {1, 2, bytes}};
      problem.traffic = std::make_shared<Traffic>(ranks, problem.is_source(0) ? inwards : outwards);
    } else if (has_shares(problem.collective)) {
      problem.shares = std::make_shared<Shares>(std::vector<Bytes>{bytes, 0, bytes});
    }
    check(problem, with_speeds(nominal_platform(ranks), {1, 0.25}), algorithm.defaults);
  }
  EXPECT_EQ(served, 3);
}

TEST_P(EveryVariant, IsFoundByItsName) {
  EXPECT_EQ(&find_algorithm(algorithm.collective, algorithm.name), &algorithm);
  EXPECT_TRUE(std::isupper(algorithm.description.at(0))) << algorithm.description;
}

std::string test_name(const testing::TestParamInfo<std::size_t>& info) {
  const Algorithm& algorithm = algorithms()[info.param];
  std::string name = name_of(algorithm.collective) + "_" + algorithm.name;
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Registry, EveryVariant,
                         testing::Range(std::size_t{0}, algorithms().size()), test_name);

}  // namespace
}  // namespace collbench

#include <gtest/gtest.h>

#include <algorithm>

#include "collectives/algorithms/registry.hpp"
#include "collectives/algorithms/trees/regular.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/schedule/checker/checker.hpp"

namespace collbench {
namespace {

using enum Collective;
using Ranks = std::vector<Rank>;

std::vector<Schedule> sound_schedules(const Problem& problem, const std::string& name,
                                      const std::vector<std::string>& settings = {}) {
  const Algorithm& algorithm = find_algorithm(problem.collective, name);
  const Plan plan = algorithm.planner({problem, nominal_platform(problem.ranks),
                                       parse_parameters(name, algorithm.defaults, settings)});
  std::vector<Schedule> schedules = schedules_of(plan, problem);
  EXPECT_EQ(find_fault(problem, schedules).value_or(""), "") << name;
  return schedules;
}

Bytes bytes_in(const Schedule& schedule, Action action) {
  Bytes total = 0;
  for (const Step& step : schedule.steps) {
    total += step.action == action ? std::max(step.source.size, step.target.size) : 0;
  }
  return total;
}

// The peers of the sends that wait for nothing.
Ranks first_receivers(const Schedule& schedule) {
  Ranks peers;
  for (const Step& step : schedule.steps) {
    if (step.action == Action::send && step.after.empty()) {
      peers.push_back(step.peer);
    }
  }
  return peers;
}

TEST(RegularTrees, HaveTheirTextbookShapes) {
  EXPECT_EQ(flat_tree(4, 2).children(2), (Ranks{3, 0, 1}));
  EXPECT_EQ(chain_tree(4, 2, 1).top_down(), (Ranks{2, 3, 0, 1}));
  EXPECT_EQ(chain_tree(8, 0, 3).children(0), (Ranks{1, 4, 6}));
  EXPECT_EQ(kary_tree(7, 0, 2).top_down(), (Ranks{0, 1, 4, 2, 3, 5, 6}));
  EXPECT_EQ(knomial_tree(8, 0, 2).children(0), (Ranks{4, 2, 1}));
  EXPECT_EQ(knomial_tree(8, 5, 2).children(5), (Ranks{0, 6, 4}));
  EXPECT_EQ(knomial_tree(10, 0, 4).children(0), (Ranks{4, 8, 1, 2, 3}));
}

TEST(RegularTrees, SpanAllRanksInOrderFromAnyRoot) {
  for (int ranks = 1; ranks <= 20; ++ranks) {
    for (Rank root = 0; root < ranks; ++root) {
      for (const Tree& tree :
           {flat_tree(ranks, root), knomial_tree(ranks, root, 2), knomial_tree(ranks, root, 3),
            two_sided_tree(ranks, root, [](int side) { return kary_tree(side, 0, 2); })}) {
        ASSERT_EQ(tree.top_down().size(), ranks);
        ASSERT_TRUE(tree.keeps_rank_order()) << ranks << " ranks, root " << root;
      }
    }
  }
  EXPECT_FALSE(chain_tree(4, 2, 1).keeps_rank_order());
}

TEST(Classic, AllButTheRingKeepRankOrderForAnyRoot) {
  for (const int ranks : {5, 6, 11}) {
    Problem problem{.collective = allreduce, .ranks = ranks, .bytes = 7, .commutative = false};
    for (const char* name : {"recursive-doubling", "rabenseifner", "reduce-bcast"}) {
      sound_schedules(problem, name);
    }
    EXPECT_THROW(sound_schedules(problem, "ring"), Unsupported);
    problem.collective = reduce;
    for (problem.root = 0; problem.root < ranks; ++problem.root) {
      for (const char* name :
           {"linear", "chain", "binary", "binomial", "knomial", "rabenseifner"}) {
        sound_schedules(problem, name);
      }
    }
  }
}

TEST(Classic, ATreeGatherPassesSubtreesOver2GiBWithoutReordering) {
  const auto schedules =
      sound_schedules({.collective = gather, .ranks = 8, .root = 3, .bytes = GiB}, "binomial");
  EXPECT_EQ(schedules[4].steps.back().source.size, 4 * GiB);
  EXPECT_EQ(schedules[3].scratch_size, 0);
}

TEST(Classic, BandwidthVariantsMoveWhatTheirCostsSay) {
  constexpr Bytes chunk = 1000;
  Problem problem{.collective = allreduce, .ranks = 8, .bytes = 8 * chunk};
  for (const char* name : {"ring", "rabenseifner"}) {
    for (const Schedule& schedule : sound_schedules(problem, name)) {
      EXPECT_EQ(bytes_in(schedule, Action::send), 14 * chunk) << name;
      EXPECT_EQ(bytes_in(schedule, Action::combine), 7 * chunk) << name;
      EXPECT_EQ(bytes_in(schedule, Action::copy), 0) << name;
    }
  }
  problem.collective = bcast;
  const auto schedules = sound_schedules(problem, "scatter-allgather");
  EXPECT_EQ(bytes_in(schedules[0], Action::send), 14 * chunk);
  for (Rank rank = 1; rank < problem.ranks; ++rank) {
    EXPECT_EQ(bytes_in(schedules[rank], Action::receive), problem.bytes);
  }
}

TEST(Classic, SegmentsStayWithinTheTagsHoweverSmallTheyAreAsked) {
  const Problem problem{.collective = allreduce, .ranks = 5, .bytes = MiB};
  EXPECT_GT(sound_schedules(problem, "ring", {"segment=1"})[0].steps.size(), 30'000);
}

TEST(Classic, AWindowedGatherHoldsItsSendersBack) {
  const Problem problem{.collective = gather, .ranks = 6, .bytes = 8};
  const auto schedules = sound_schedules(problem, "windowed", {"window=2"});
  EXPECT_EQ(first_receivers(schedules[0]), (Ranks{1, 2}));
  EXPECT_EQ(first_receivers(schedules[5]), Ranks{});
}

TEST(Classic, AlltoallvVariantsDifferInWhatTheyPostFirst) {
  const std::vector<Transfer> cells{{2, 0, 8}, {2, 1, 8}, {2, 2, 8}, {2, 4, 8}};
  const Problem problem{
      .collective = alltoallv, .ranks = 5, .traffic = std::make_shared<Traffic>(5, cells)};
  EXPECT_EQ(first_receivers(sound_schedules(problem, "linear")[2]), (Ranks{0, 1, 4}));
  EXPECT_EQ(first_receivers(sound_schedules(problem, "rotated")[2]), (Ranks{4, 0, 1}));
  EXPECT_EQ(first_receivers(sound_schedules(problem, "windowed", {"window=2"})[2]), (Ranks{4, 0}));
  EXPECT_EQ(first_receivers(sound_schedules(problem, "pairwise")[2]), Ranks{4});
}

TEST(Parameters, OverrideTheDefaultsAndPrintOnlyWhatDiffers) {
  const Parameters defaults{.segment = 0, .radix = 4};
  const Parameters parsed = parse_parameters("knomial", defaults, {"segment = 16k", "radix=4"});
  EXPECT_EQ(parsed, (Parameters{.segment = 16 * KiB, .radix = 4}));
  EXPECT_EQ(format_parameters(parsed, defaults), ":segment=16K");
  EXPECT_EQ(format_parameters(parsed), ":radix=4:segment=16K");
}

TEST(Parameters, NameWhatIsWrong) {
  const auto error_of = [](const std::string& name, const std::string& setting) -> std::string {
    try {
      parse_parameters(name, find_algorithm(bcast, name).defaults, {setting});
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_EQ(error_of("knomal", ""), "unknown bcast variant 'knomal'; did you mean 'knomial'?");
  EXPECT_EQ(error_of("linear", "radix=2"), "linear takes no parameters, but got 'radix=2'");
  EXPECT_EQ(error_of("knomial", "radix"), "knomial: write the parameter 'radix' as NAME=VALUE");
  EXPECT_EQ(error_of("knomial", "radx=2"),
            "knomial: unknown parameter 'radx'; did you mean 'radix'?");
  EXPECT_EQ(error_of("chain", "fanout=0"),
            "fanout must be a whole number from 1 to 1000000, not '0'");
  for (const char* setting : {"radix=1", "radix=2.5", "radix=two", "radix=1e30", "segment=2G"}) {
    EXPECT_NE(error_of("knomial", setting), "") << setting;
  }
}

}  // namespace
}  // namespace collbench

#include <gtest/gtest.h>

#include <algorithm>

#include "collectives/algorithms/registry.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"
#include "collectives/model/bounds.hpp"
#include "collectives/model/predictor/predictor.hpp"
#include "collectives/schedule/checker/checker.hpp"

namespace collbench {
namespace {

using enum Collective;
using namespace std::chrono_literals;

// Rank r is on node r mod `nodes`, and the rates are repeated over the nodes.
Platform ethernet(int ranks, int nodes, const std::vector<double>& mbit) {
  Platform platform;
  for (Rank rank = 0; rank < ranks; ++rank) {
    const int node = rank % nodes;
    platform.speeds.push_back(
        {5us, 5us, 10us, Rate::of_mbit(mbit[node % mbit.size()]), Rate{4'000'000'000}, node});
  }
  return platform;
}

Plan plan_of(const std::string& name, const Problem& problem, const Platform& platform,
             const std::vector<std::string>& settings = {}) {
  const Algorithm& algorithm = find_algorithm(problem.collective, name);
  return algorithm.planner(
      {problem, platform, parse_parameters(name, algorithm.defaults, settings)});
}

Prediction play(const std::string& name, const Problem& problem, const Platform& platform) {
  return predict(schedules_of(plan_of(name, problem, platform), problem), platform,
                 {.record_messages = true});
}

double over_bound(const std::string& name, const Problem& problem, const Platform& platform) {
  return to_us(play(name, problem, platform).finish) / to_us(lower_bound(problem, platform));
}

std::string flagship(Collective collective) {
  return collective == gather || collective == gatherv ? "saturating" : "pipeline";
}

Problem random_gatherv(int ranks, Rank root, Bytes largest, Random& random) {
  std::vector<Transfer> blocks;
  for (Rank rank = 0; rank < ranks; ++rank) {
    blocks.push_back({rank, root, random.below(4) == 0 ? 0 : random.below(largest + 1)});
  }
  return {.collective = gatherv,
          .ranks = ranks,
          .root = root,
          .traffic = std::make_shared<Traffic>(ranks, blocks)};
}

TEST(LongMessages, AreRightOnAnyPlatformOrRefuseByName) {
  Random random{1};
  int checked = 0;
  for (int trial = 0; trial < 150; ++trial) {
    const int ranks = 1 + random.below(20);
    const int nodes = 1 + random.below(ranks);
    const Platform platform =
        ethernet(ranks, nodes, {10.0 + random.below(1000), 10.0 + random.below(100), 400});
    const Rank root = random.below(ranks);
    const Bytes bytes = 24 * random.below(Bytes{1} << random.below(14));
    for (const Collective collective : {bcast, reduce, allreduce, gather, gatherv}) {
      Problem problem = collective == gatherv ? random_gatherv(ranks, root, bytes, random)
                                              : Problem{collective, ranks, root, bytes, 24};
      problem.in_place = trial % 3 == 0;
      problem.commutative = trial % 5 != 0;
      const bool two_level = collective != gatherv && nodes > 1 && nodes < ranks && trial % 2 == 0;
      const std::string name = two_level ? "two-level" : flagship(collective);
      SCOPED_TRACE(testing::Message() << name_of(collective) << " " << name << " trial " << trial);
      try {
        const Plan plan = plan_of(name, problem, platform);
        ASSERT_EQ(find_fault(problem, schedules_of(plan, problem)), std::nullopt);
        ++checked;
      } catch (const Unsupported& refusal) {
        ASSERT_FALSE(problem.commutative);
        ASSERT_TRUE(std::string{refusal.what()}.starts_with("needs a commutative operation"));
      }
    }
  }
  EXPECT_GE(checked, 690);
}

TEST(LongMessages, AnAllreduceInPlaceCopiesNoMoreThanAnotherWould) {
  const Platform platform = ethernet(6, 3, {400, 100, 400});
  const auto copied_by = [&](const std::string& name, bool in_place) {
    Problem problem{allreduce, platform.ranks(), 0, 4 * MiB, 8};
    problem.in_place = in_place;
    Bytes copied = 0;
    for (const Schedule& schedule : schedules_of(plan_of(name, problem, platform), problem)) {
      for (const Step& step : schedule.steps) {
        copied += step.action == Action::copy ? step.target.size : 0;
      }
    }
    return copied;
  };
  for (const Algorithm& algorithm : algorithm_table(allreduce).algorithms) {
    EXPECT_LE(copied_by(algorithm.name, true), copied_by(algorithm.name, false)) << algorithm.name;
  }
}

TEST(LongMessages, ComeCloseToTheBoundWhereverTheSlowNodesAndTheRootAre) {
  Random random{2};
  for (int trial = 0; trial < 25; ++trial) {
    const int nodes = 4 + random.below(30);
    const double slow = 10 + random.below(200);
    std::vector<double> rates;
    for (int node = 0; node < nodes; ++node) {
      rates.push_back(slow * (node % 2 == 0 ? 5 + random.below(6) : 1 + node % 3 / 2));
    }
    random.shuffle(rates);
    const int ranks = nodes * (1 + trial % 2);
    const Platform platform = ethernet(ranks, nodes, rates);
    const Rank root = random.below(ranks);
    for (const Collective collective : {bcast, reduce, allreduce, gather}) {
      EXPECT_LT(over_bound(flagship(collective), {collective, ranks, root, MiB, 8}, platform), 1.08)
          << name_of(collective) << " trial " << trial;
    }
    EXPECT_LT(over_bound("saturating", random_gatherv(ranks, root, MiB, random), platform), 1.08)
        << "trial " << trial;
  }
}

TEST(LongMessages, EnterEachNodeOnceInABroadcastAndLeaveItOnceInAReduction) {
  const Platform platform = ethernet(22, 6, {400, 50, 100});
  for (const std::string name : {"pipeline", "two-level"}) {
    for (const Collective collective : {bcast, reduce}) {
      std::vector<Bytes> crossed(6);
      for (const Message& message : play(name, {collective, 22, 13, MiB}, platform).messages) {
        if (!platform.share_node(message.from, message.to)) {
          crossed[platform[collective == bcast ? message.to : message.from].node] += message.size;
        }
      }
      EXPECT_EQ(crossed, (std::vector<Bytes>{MiB, 0, MiB, MiB, MiB, MiB})) << name;
    }
  }
  for (const Collective collective : {bcast, reduce, allreduce, gather}) {
    EXPECT_LT(over_bound("two-level", {collective, 22, 13, MiB}, platform), 1.08);
  }
}

TEST(LongMessages, PlansDoNotFollowMeasuringNoise) {
  Random random{3};
  for (const Platform& clean : {ethernet(16, 16, {382, 47.8}), ethernet(12, 12, {382, 95.6, 47.8}),
                                ethernet(21, 21, {30, 300, 300})}) {
    for (const Collective collective : {bcast, reduce, allreduce, gather}) {
      const Problem problem{collective, clean.ranks(), 0, 256 * KiB, 8};
      const auto time_on_clean = [&](const Platform& measured) {
        const Plan plan = plan_of(flagship(collective), problem, measured);
        return to_us(predict(schedules_of(plan, problem), clean).finish);
      };
      const double expected = time_on_clean(clean);
      for (int trial = 0; trial < 10; ++trial) {
        Platform measured = clean;
        for (RankSpeed& speed : measured.speeds) {
          speed.link = Rate::of_mbit(speed.link.mbit() * (0.98 + 0.04 * random.fraction()));
          speed.send_overhead = from_us(2 + 18 * random.fraction());
          speed.receive_overhead = from_us(2 + 18 * random.fraction());
        }
        EXPECT_NEAR(time_on_clean(measured) / expected, 1, 0.02) << name_of(collective);
      }
    }
  }
}

TEST(LongMessages, ParametersOverrideTheModel) {
  const Platform platform = ethernet(16, 16, {400, 50});
  EXPECT_EQ(plan_of("pipeline", {allreduce, 16, 0, MiB}, platform,
                    {"fanout=3", "segment=5000", "window=7"})
                .detail,
            "fanout=3 segment=5000 window=7");
}

TEST(LongMessages, APacedPipelineIsRightAndTakesTheTimeAskedFor) {
  const Platform platform = ethernet(9, 9, {800, 100});
  for (const Collective collective : {bcast, reduce, allreduce}) {
    const Problem problem{collective, 9, 0, MiB, 8};
    const auto schedules =
        schedules_of(plan_of("paced-pipeline", problem, platform, {"pace=50"}), problem);
    EXPECT_EQ(find_fault(problem, schedules), std::nullopt);
    EXPECT_NEAR(to_us(predict(schedules, platform).finish) / to_us(lower_bound(problem, platform)),
                2, 0.1);
  }
}

TEST(SaturatingGather, NeverRunsMoreThanAQueueAheadOfTheRootsLink) {
  const Platform platform = ethernet(24, 24, {400, 100});
  for (const Rank root : {0, 1}) {
    const auto messages = play("saturating", {gather, 24, root, 256 * KiB}, platform).messages;
    ASSERT_GT(messages.size(), 24);
    for (const Message& probe : messages) {
      Bytes sent = 0;
      for (const Message& other : messages) {
        sent += std::clamp<Bytes>(platform[other.from].link.bytes_in(probe.start - other.start), 0,
                                  other.size);
      }
      ASSERT_LE(sent - platform[root].link.bytes_in(probe.start), 64 * KiB);
    }
  }
}

}  // namespace
}  // namespace collbench

#include <gtest/gtest.h>

#include "collectives/algorithms/tests/random_cases.hpp"
#include "collectives/algorithms/trees/rack_paths.hpp"
#include "collectives/model/bounds.hpp"
#include "collectives/model/link_loads.hpp"
#include "collectives/model/predictor/predictor.hpp"
#include "collectives/model/tests/racked.hpp"

namespace collbench {
namespace {

using enum Collective;

Prediction predict_planned(const std::string& name, const Problem& problem,
                           const Platform& believed, const Platform& real) {
  const Algorithm& algorithm = find_algorithm(problem.collective, name);
  const Plan plan = algorithm.planner({problem, believed, algorithm.defaults});
  return predict(schedules_of(plan, problem), real, {.record_messages = true});
}

// How long the busiest port needs for what the variant sends through it.
Time busiest_port(const Prediction& prediction, const Topology& topology) {
  std::vector<Bytes> loads(topology.port_count());
  Time longest{};
  for (const Message& message : prediction.messages) {
    topology.each_port(topology.node_of(message.from), topology.node_of(message.to), [&](PortId p) {
      longest = std::max(longest, topology.rate_of_port(p).time_for(loads[p] += message.size));
    });
  }
  return longest;
}

std::vector<Platform> rack_layouts() {
  const std::vector in_order{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
  return {thin_racks(),
          racked_platform(16, {60}, in_order, {90}),
          racked_platform(14, {150}, {0, 1, 2, 0, 1, 0, 3}, {80, 60, 40, 50}),
          racked_platform(8, {200}, {0, 1, 2, 3}, {50}, 2),
          racked_platform(12, {40, 200, 200}, {0, 1, 2}, {200}),
          racked_platform(8, {120, 60}, {no_rack}, {})};
}

TEST(Racks, LongMessagesComeCloseToTheBound) {
  const std::tuple<Collective, const char*, Bytes> calls[] = {
      {bcast, "forest", 2 * MiB},        {reduce, "forest", 2 * MiB},
      {allreduce, "forest", 2 * MiB},    {allgather, "forest", 128 * KiB},
      {gather, "saturating", 256 * KiB}, {scatter, "delay", 256 * KiB}};
  for (const Platform& platform : rack_layouts()) {
    for (const auto& [collective, name, bytes] : calls) {
      const Problem problem{collective, platform.ranks(), has_root(collective) ? 3 : 0, bytes, 8};
      const Time time = predict_planned(name, problem, platform, platform).finish;
      EXPECT_LT(to_us(time) / to_us(lower_bound(problem, platform)), 1.1)
          << name_of(collective) << " on " << platform.ranks() << " ranks";
    }
  }
}

TEST(Racks, ForestsLoadNoLinkMuchAboveTheBoundOnRandomTrees) {
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const int ranks = 4 + random.below(14);
    const Platform platform = with_random_racks(
        random, racked_platform(ranks, {400, one_of(random, {400., 200., 50.})}, {no_rack}, {}));
    const Topology topology{platform};
    for (const Collective collective : {bcast, allreduce, allgather}) {
      // A rack with most of the ranks sends more blocks than it gets, and some link in it with it.
      if (collective == allgather &&
          std::ranges::any_of(topology.children(no_link),
                              [&](LinkId top) { return 2 * topology[top].ranks_below > ranks; })) {
        continue;
      }
      const Problem problem{collective, ranks, 0, collective == allgather ? 8 * KiB : 2 * MiB, 8};
      const Prediction prediction = predict_planned("forest", problem, platform, platform);
      EXPECT_LT(to_us(busiest_port(prediction, topology)) / to_us(link_bound(problem, topology)),
                collective == allgather ? 1.001 : 1.15)
          << name_of(collective) << ", seed " << seed;
    }
  }
}

TEST(Racks, ManyEqualNodesGetTwoBinaryTreesAndNoChain) {
  const Platform platform = racked_platform(256, {10'000}, {0, 1, 2, 3, 4, 5, 6, 7}, {40'000});
  const Problem problem{bcast, 256, 0, 4 * MiB};
  const Algorithm& forest = find_algorithm(bcast, "forest");
  EXPECT_TRUE(forest.planner({problem, platform, forest.defaults}).detail.starts_with("trees=2"));
}

TEST(Racks, EachBlocksPathVisitsEveryRankOnceAtItsStatedDistance) {
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const int ranks = 1 + random.below(24);
    const RackPaths paths{Topology{with_random_racks(random, random_platform(random, ranks))}};
    for (Rank owner = 0; owner < ranks; ++owner) {
      int distance = 0;
      for (Rank before = no_rank, rank = owner; rank != no_rank && distance <= ranks; ++distance) {
        ASSERT_EQ(paths.before(rank, owner), before);
        ASSERT_EQ(paths.distance(rank, owner), distance);
        before = std::exchange(rank, paths.after(rank, owner));
      }
      ASSERT_EQ(distance, ranks);
    }
  }
}

TEST(Racks, AShortMessageCrossesIntoEachRackOnce) {
  const Platform platform = thin_racks();
  for (const Collective collective : {bcast, reduce, gather, scatter}) {
    const auto messages =
        predict_planned("greedy", {collective, 16, 6, 8, 8}, platform, platform).messages;
    const auto crosses = [&](const Message& one) {
      return platform[one.from].rack != platform[one.to].rack;
    };
    EXPECT_EQ(std::ranges::count_if(messages, crosses), 3) << name_of(collective);
  }
}

TEST(Racks, DelayOverflowsNoQueueThatSendingAllAtOnceDoes) {
  Platform platform = thin_racks();
  platform.port_queue = 128 * KiB;
  platform.network_protocol.buffer = 128 * KiB;
  const Problem problem{alltoall, 16, 0, 32 * KiB};
  EXPECT_TRUE(predict_planned("linear", problem, platform, platform).overflows_a_queue);
  EXPECT_FALSE(predict_planned("delay", problem, platform, platform).overflows_a_queue);
}

TEST(Racks, DelayOverflowsNoUplinkThatManyReceiversShare) {
  Platform platform = thin_racks();
  platform.port_queue = 64 * KiB;
  platform.network_protocol.buffer = 128 * KiB;
  const Problem problem{scatter, 16, 0, 256 * KiB};
  const Prediction prediction = predict_planned("delay", problem, platform, platform);
  EXPECT_FALSE(prediction.overflows_a_queue);
  EXPECT_LT(to_us(prediction.finish) / to_us(lower_bound(problem, platform)), 1.05);
}

TEST(Delay, KeepsAHotspotBusyAndWithinItsQueueWhenTheRatesAreWrong) {
  std::vector<Transfer> cells;
  for (Rank from = 1; from < 16; ++from) {
    cells.push_back({from, 0, 128 * KiB});
  }
  const Problem problem{
      .collective = alltoallv, .ranks = 16, .traffic = std::make_shared<Traffic>(16, cells)};
  Platform real = racked_platform(16, {100}, {no_rack}, {});
  real.port_queue = 64 * KiB;
  for (const double believed : {80, 100, 120}) {
    const Prediction prediction =
        predict_planned("delay", problem, racked_platform(16, {believed}, {no_rack}, {}), real);
    EXPECT_LT(to_us(prediction.finish) / to_us(lower_bound(problem, real)), 1.06) << believed;
    EXPECT_FALSE(prediction.overflows_a_queue) << believed;
  }
}

}  // namespace
}  // namespace collbench

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "collectives/algorithms/flows/flows.hpp"
#include "collectives/algorithms/registry.hpp"
#include "collectives/algorithms/trees/ranking.hpp"
#include "collectives/algorithms/trees/regular.hpp"
#include "collectives/algorithms/trees/speed_aware.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"
#include "collectives/model/predictor/predictor.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;
using enum Collective;
using Classes = std::vector<std::vector<Rank>>;

// Tries every tree on root 0, with every order of children, by adding edges in breadth-first order.
Time brute_force(int ranks, const HopCost& cost, Edges& edges, int first_parent, unsigned placed) {
  if (std::ssize(edges) == ranks - 1) {
    return tree_time(edges, cost);
  }
  Time best = Time::max();
  for (int parent = first_parent; parent <= std::ssize(edges); ++parent) {
    for (Rank child = 1; child < ranks; ++child) {
      if ((placed >> child & 1) == 0) {
        edges.push_back({parent == 0 ? 0 : edges[parent - 1].child, child});
        best = std::min(best, brute_force(ranks, cost, edges, parent, placed | 1U << child));
        edges.pop_back();
      }
    }
  }
  return best;
}

Time brute_force(int ranks, const HopCost& cost) {
  Edges edges;
  return brute_force(ranks, cost, edges, 0, 0);
}

// Ranks from 1 up, grouped by their keys.
Classes classes_by(const std::vector<int>& keys) {
  Classes classes(*std::ranges::max_element(keys) + 1);
  for (Rank rank = 1; rank < std::ssize(keys); ++rank) {
    classes[keys[rank]].push_back(rank);
  }
  std::erase(classes, std::vector<Rank>{});
  return classes;
}

// Every gap and span is drawn on its own, so no class is faster than another throughout.
HopCost arbitrary_cost(const std::vector<int>& kinds, int seed) {
  return [&kinds, seed](Rank parent, Rank child, int members) {
    Random random(seed, (parent == 0 ? 9 : kinds[parent]) * 10'000 + kinds[child] * 1000 + members);
    return Hop{Time{random.below(40)}, Time{random.below(100)}};
  };
}

Time min_time(const Classes& classes, const HopCost& cost, Rank root = 0) {
  return tree_time(optimal_tree(root, classes, cost), cost);
}

// Only sending costs anything.
Platform sender_cost_platform(const std::vector<int>& costs) {
  Platform platform = nominal_platform(static_cast<int>(costs.size()));
  for (Rank rank = 0; rank < platform.ranks(); ++rank) {
    RankSpeed& speed = platform.speeds[rank];
    speed.send_overhead = costs[rank] * 1us;
    speed.receive_overhead = speed.latency = 0us;
  }
  return platform;
}

std::vector<int> drawn_from(Random& random, const std::vector<int>& values, int count) {
  std::vector<int> drawn(count);
  std::ranges::generate(drawn, [&] { return values[random.below(values.size())]; });
  return drawn;
}

// The slow class has slower CPUs, slower links or both.
Platform two_class_platform(Random& random, int ranks) {
  const Time overhead{200 + random.below(3000)};
  const Time latency{random.below(5000)};
  const double mbit = 100 << random.below(9);
  const int difference = random.below(3);
  const int cpu_factor = difference == 0 ? 1 : 2 + random.below(9);
  const int link_factor = difference == 1 ? 1 : 2 << random.below(3);
  const double slow_share = random.fraction();
  Platform platform = nominal_platform(ranks);
  for (RankSpeed& speed : platform.speeds) {
    const bool slow = random.fraction() < slow_share;
    speed.send_overhead = speed.receive_overhead = overhead * (slow ? cpu_factor : 1);
    speed.latency = latency;
    speed.link = Rate::of_mbit(mbit / (slow ? link_factor : 1));
  }
  return platform;
}

Plan plan_of(const std::string& variant, const Problem& problem, const Platform& platform) {
  return find_algorithm(problem.collective, variant).planner({problem, platform, {}});
}

Time predicted(const Plan& plan, const Problem& problem, const Platform& platform) {
  return predict(schedules_of(plan, problem), platform).finish;
}

Time predicted(const std::string& variant, const Problem& problem, const Platform& platform) {
  return predicted(plan_of(variant, problem, platform), problem, platform);
}

// One byte, which takes a nanosecond a hop: too little to show in whole microseconds.
std::int64_t predicted_broadcast_us(const std::string& variant, const Platform& platform) {
  return predicted(variant, {.ranks = platform.ranks(), .bytes = 1}, platform) / 1us;
}

TEST(OptimalTree, EqualsBruteForceForEveryMixOfUpToSixRanksAndAnyCosts) {
  int seed = 0;
  for (int ranks = 1; ranks <= 6; ++ranks) {
    // Each bit starts a new class.
    for (int cuts = 0; cuts < 1 << std::max(0, ranks - 2); ++cuts) {
      std::vector<int> kinds(ranks);
      for (Rank rank = 2; rank < ranks; ++rank) {
        kinds[rank] = kinds[rank - 1] + (cuts >> (rank - 2) & 1);
      }
      for (int repeat = 0; repeat < 2; ++repeat) {
        const HopCost cost = arbitrary_cost(kinds, ++seed);
        EXPECT_EQ(min_time(classes_by(kinds), cost), brute_force(ranks, cost)) << seed;
      }
    }
  }
}

TEST(OptimalTree, EqualsBruteForceForEachCollective) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const int ranks = seed == 0 ? 7 : 2 + seed % 5;
    const Bytes size = 1 << random.below(14);
    const auto [platform, classes] = level_classes(two_class_platform(random, ranks), 0, size);
    for (const HopCost& cost : {gather_cost(platform, 0, size), broadcast_cost(platform, size),
                                reduce_cost(platform, size)}) {
      EXPECT_EQ(min_time(classes, cost), brute_force(ranks, cost)) << seed;
    }
  }
}

// With a class for each rank, lines have at most two mixes, and merging has nothing to skip.
TEST(OptimalTree, MergingLinesLosesNothing) {
  for (int seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const std::vector<int> kinds = drawn_from(random, {0, 1, seed % 3}, 10);
    std::vector<int> each_alone(kinds.size());
    std::iota(each_alone.begin(), each_alone.end(), 0);
    const HopCost cost = arbitrary_cost(kinds, seed);
    EXPECT_EQ(min_time(classes_by(kinds), cost), min_time(classes_by(each_alone), cost));
  }
}

TEST(OptimalTree, GathersAmongEqualRanksInLogarithmicStartUps) {
  constexpr Time start_up = 700ns;
  constexpr Time per_block = 30ns;
  const HopCost cost = [&](Rank, Rank, int members) {
    return Hop{start_up + members * per_block, start_up + members * per_block};
  };
  for (unsigned ranks = 1; ranks <= 70; ++ranks) {
    EXPECT_EQ(min_time(classes_by(std::vector<int>(ranks)), cost),
              std::bit_width(ranks - 1) * start_up + (ranks - 1) * per_block);
  }
}

TEST(OptimalTree, PricesTheRootsReordering) {
  Platform platform = nominal_platform(32);
  const Problem problem{.collective = gather, .ranks = 32, .bytes = 64};
  EXPECT_EQ(plan_of("optimal", problem, platform).detail.find("depth=1 "), std::string::npos);
  platform.within_node.rate = Rate::of_mbit(100);
  EXPECT_EQ(plan_of("optimal", problem, platform).detail, "depth=1 root_children=31 classes=1");
}

TEST(Planners, RefusePastTheirBudgets) {
  const Platform platform = with_speeds(nominal_platform(4096), {1, 0.25});
  const Problem problem{.ranks = 4096, .bytes = 8};
  EXPECT_THROW(plan_of("optimal", problem, platform), Unsupported);
  EXPECT_THROW(plan_of("earliest-edge", problem, platform), Unsupported);
}

TEST(FastestFirst, TakesFiveWhereTheOptimumTakesFour) {
  const Platform platform = sender_cost_platform({1, 2, 3, 100, 100, 100, 100});
  const HopCost cost = broadcast_cost(platform, 0);
  const Tree optimal = optimal_tree(0, {{1}, {2}, {3, 4, 5, 6}}, cost);
  EXPECT_EQ(tree_time(optimal, cost), 4us);
  EXPECT_EQ(predicted(send_down(optimal, 0), {.ranks = 7, .bytes = 1}, platform) / 1us, 4);
  EXPECT_EQ(predicted_broadcast_us("fastest-first", platform), 5);
}

TEST(FastestFirst, IsWithinOneAndAHalfOfOptimalWhenOnlySendersPay) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const std::vector<int> costs = drawn_from(
        random, {1, 1 + random.below(4), 2 + random.below(10), 100}, 2 + random.below(14));
    const Platform platform = sender_cost_platform(costs);
    const HopCost cost = broadcast_cost(platform, 0);
    const Time time = tree_time(fastest_node_first(root_then_fastest(platform, 0, 0), cost), cost);
    EXPECT_LE(2 * time, 3 * min_time(classes_by(costs), cost)) << seed;
    EXPECT_EQ(predicted_broadcast_us("fastest-first", platform), time / 1us) << seed;
  }
}

TEST(LogpTree, TakesTwentyFourForThePublishedParameters) {
  constexpr Hop hop{.gap = 4us, .span = 6us + 2 * 2us};
  EXPECT_EQ(tree_time(logp_tree(8, 0, hop), [&](Rank, Rank, int) { return hop; }), 24us);
}

TEST(LogpTree, IsOptimalAmongEqualRanks) {
  for (int ranks = 1; ranks <= 40; ++ranks) {
    Random random(ranks);
    Platform platform = sender_cost_platform(std::vector<int>(ranks, 1 + random.below(5)));
    const Time latency = random.below(10) * 1us;
    for (RankSpeed& speed : platform.speeds) {
      speed.latency = latency;
      speed.receive_overhead = speed.send_overhead;
    }
    EXPECT_EQ(predicted_broadcast_us("logp", platform),
              predicted_broadcast_us("optimal", platform));
  }
}

TEST(SpeedBinomial, GivesFasterRanksMoreChildren) {
  const std::vector<Rank> order{3, 7, 0, 5, 1, 2, 4, 6};
  const Tree tree = speed_ordered_binomial(order);
  std::vector<std::size_t> children;
  for (const Rank rank : order) {
    children.push_back(tree.children(rank).size());
  }
  EXPECT_EQ(children, (std::vector<std::size_t>{3, 2, 1, 1, 0, 0, 0, 0}));
}

Platform with_pair_latencies(int ranks, const std::function<Time(Rank, Rank)>& latency) {
  Platform platform = sender_cost_platform(std::vector<int>(ranks, 10));
  for (int pair = 0; pair < ranks * ranks; ++pair) {
    platform.pairs.push_back({latency(pair / ranks, pair % ranks), platform[0].link});
  }
  return platform;
}

TEST(EarliestEdge, GoesAroundABadPair) {
  const Platform platform =
      with_pair_latencies(3, [](Rank from, Rank to) { return from + to == 2 ? 500us : 0us; });
  EXPECT_EQ(predicted_broadcast_us("earliest-edge", platform), 20);
}

TEST(EarliestEdge, LookaheadInformsTheGoodRelayFirst) {
  // Rank 2 is a little further from the root than rank 1, but the only good way to rank 3.
  const Platform platform = with_pair_latencies(4, [](Rank from, Rank to) {
    return from == 2 ? 0us : from != 0 || to == 3 ? 500us : (to - 1) * 1us;
  });
  EXPECT_EQ(predicted_broadcast_us("earliest-edge", platform), 31);
  EXPECT_EQ(predicted_broadcast_us("earliest-edge-lookahead", platform), 21);
}

// Slowest-first over the optimum, when a message keeps both ends busy for its sender's cost.
double slowest_first_ratio(const std::vector<int>& costs) {
  const HopCost cost = [&](Rank, Rank child, int) {
    return Hop{costs[child] * 1us, costs[child] * 1us};
  };
  const Tree tree = slowest_node_first(root_then_fastest(sender_cost_platform(costs), 0, 0), cost);
  return to_us(tree_time(tree, cost)) / to_us(min_time(classes_by(costs), cost));
}

TEST(SlowestFirst, IsWithinTwiceTheOptimum) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const std::vector<int> values{10, 11 + random.below(10), 12 + random.below(60)};
    EXPECT_LE(slowest_first_ratio(drawn_from(random, values, 2 + random.below(20))), 2) << seed;
  }
}

TEST(SlowestFirst, IsOptimalForTwoClassesAFactorOfTwoOrMoreApart) {
  for (int seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const std::vector<int> values{10, 20 + random.below(40)};
    EXPECT_EQ(slowest_first_ratio(drawn_from(random, values, 2 + random.below(40))), 1) << seed;
  }
}

TEST(Reductions, RefuseToReorderANonCommutativeOperation) {
  const Platform platform = with_speeds(nominal_platform(24), {1, 0.125, 0.25});
  Problem problem{.collective = reduce, .ranks = 24, .bytes = 8, .commutative = false};
  for (const char* variant : {"slowest-first", "greedy", "optimal"}) {
    EXPECT_THROW(plan_of(variant, problem, platform), Unsupported) << variant;
  }
  problem.collective = allreduce;
  EXPECT_THROW(plan_of("greedy", problem, platform), Unsupported);
}

TEST(Heuristics, StayNearTheOptimumOnTwoClasses) {
  constexpr int platforms = 300;
  constexpr int heuristics = 4;
  double means[heuristics] = {};
  for (int seed = 0; seed < platforms; ++seed) {
    Random random(seed);
    const int ranks = 2 + random.below(63);
    const Rank root = random.below(ranks);
    const Bytes size = 1 << random.below(15);
    const auto [platform, classes] = level_classes(two_class_platform(random, ranks), root, size);
    const std::vector<Rank> order = root_then_fastest(platform, root, size);
    const HopCost costs[heuristics] = {gather_cost(platform, root, size),
                                       gather_cost(platform, root, size),
                                       broadcast_cost(platform, size), reduce_cost(platform, size)};
    for (int i = 0; i < heuristics; ++i) {
      const HopCost& cost = costs[i];
      const Tree tree = i == 0 ? two_class_tree(root, classes, cost) : greedy_tree(order, cost);
      const double ratio = to_us(tree_time(tree, cost)) / to_us(min_time(classes, cost, root));
      EXPECT_GE(ratio, 1) << seed;
      EXPECT_LE(ratio, 1.35) << seed << ", heuristic " << i;
      means[i] += ratio / platforms;
    }
  }
  EXPECT_LE(*std::ranges::max_element(means), 1.02);
}

TEST(Heuristics, GiveASlowRootSubtreesOfEvenSize) {
  Platform platform = nominal_platform(40);
  platform.speeds[0].receive_overhead = 20us;
  const HopCost cost = gather_cost(platform, 0, 4 * KiB);
  const Classes classes = level_classes(platform, 0, 4 * KiB).classes;
  const Time limit = min_time(classes, cost) * 12 / 10;
  EXPECT_LE(tree_time(two_class_tree(0, classes, cost), cost), limit);
  EXPECT_LE(tree_time(greedy_tree(root_then_fastest(platform, 0, 4 * KiB), cost), cost), limit);
}

TEST(LevelClasses, JoinsTheClassesNearestInSpeed) {
  const Platform platform = with_speeds(nominal_platform(7), {1, 0.5, 0.05});
  const auto [levelled, classes] = level_classes(platform, 0, 8, 0, 2);
  EXPECT_EQ(classes, (Classes{{3, 6, 1, 4}, {2, 5}}));
  EXPECT_EQ(levelled[3].link, levelled[4].link);
}

TEST(HopModel, AgreesWithThePredictorWhenOverheadsDecide) {
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const int ranks = 2 + random.below(26);
    Platform base = nominal_platform(ranks);
    for (RankSpeed& speed : base.speeds) {
      speed.link = Rate::of_mbit(400'000);
    }
    const auto [platform, classes] = level_classes(with_speeds(base, {1, 0.125, 0.5}), 0, 8);
    for (const auto& [collective, cost] : {std::pair{bcast, broadcast_cost(platform, 8)},
                                           {reduce, reduce_cost(platform, 8)},
                                           {gather, gather_cost(platform, 0, 8)}}) {
      const Problem problem{.collective = collective, .ranks = ranks, .bytes = 8};
      const double modelled = to_us(min_time(classes, cost));
      EXPECT_NEAR(to_us(predicted("optimal", problem, platform)), modelled, modelled / 100) << seed;
    }
  }
}

Traffic counts_to(Rank root, const std::vector<int>& sizes) {
  std::vector<Transfer> cells;
  for (Rank rank = 0; rank < std::ssize(sizes); ++rank) {
    cells.push_back({rank, root, sizes[rank]});
  }
  return {static_cast<int>(sizes.size()), cells};
}

TEST(SizeAware, KeepsRankOrderAndPaysTheBytesOnceAndTheStartUpsLogarithmically) {
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const int ranks = 2 + random.below(200);
    const Rank root = random.below(ranks);
    const Platform platform = nominal_platform(ranks);
    const auto traffic = std::make_shared<Traffic>(
        counts_to(root, drawn_from(random, {0, 8, 8, 100, 1 << random.below(15)}, ranks)));
    EXPECT_TRUE(size_aware_tree(platform, root, *traffic).keeps_rank_order());
    const Problem problem{.collective = gatherv, .ranks = ranks, .root = root, .traffic = traffic};
    const Time start_ups = (std::bit_width(ranks - 1U) + 1) * platform.message_time(0, 1, 0);
    EXPECT_LE(predicted("size-aware", problem, platform),
              start_ups + platform[root].link.time_for(traffic->total_received(root)))
        << seed;
  }
}

TEST(SizeAware, SendsAHeavyBlockStraightToTheRoot) {
  std::vector<int> sizes(64, 8);
  sizes[45] = 20'000;
  EXPECT_EQ(size_aware_tree(nominal_platform(64), 0, counts_to(0, sizes)).parent(45), 0);
}

TEST(ShortMessageTrees, BeatBinomialByHalfWhereEveryThirdRankHasEightTimesTheOverhead) {
  Platform platform = nominal_platform(64);
  for (Rank rank = 2; rank < 64; rank += 3) {
    platform.speeds[rank].send_overhead = platform.speeds[rank].receive_overhead = 8us;
  }
  const Tree binomial = knomial_tree(64, 0, 2);
  for (const Collective collective : {bcast, reduce, gather}) {
    for (const Bytes bytes : {Bytes{8}, KiB}) {
      const Problem problem{.collective = collective, .ranks = 64, .bytes = bytes};
      const Plan blind = collective == bcast    ? send_down(binomial, 0)
                         : collective == reduce ? combine_up(problem, binomial, 0)
                                                : concatenate_up(problem, binomial);
      for (const char* variant : {"greedy", "optimal"}) {
        EXPECT_LE(3 * predicted(variant, problem, platform),
                  2 * predicted(blind, problem, platform))
            << name_of(collective) << ' ' << variant << ' ' << bytes;
      }
    }
  }
}

}  // namespace
}  // namespace collbench

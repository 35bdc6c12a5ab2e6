#include "collectives/calibration/racks/discovery.hpp"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <map>
#include <numeric>

#include "collectives/calibration/racks/link_rates.hpp"
#include "collectives/calibration/racks/loads.hpp"
#include "collectives/calibration/racks/slurm_hint.hpp"
#include "collectives/calibration/tests/flow_model.hpp"

namespace collbench {
namespace {

NetworkMap in_racks(int nodes, double mbit, const std::vector<double>& uplinks,
                    const std::function<int(int)>& rack_of) {
  NetworkMap map{std::vector(nodes, mbit)};
  for (const double uplink : uplinks) {
    map.cuts.push_back({.mbit = uplink});
  }
  for (int node = 0; node < nodes; ++node) {
    map.cuts[rack_of(node)].nodes.push_back(node);
  }
  return map;
}

NetworkMap dealt(int nodes, double mbit, int racks, double uplink) {
  return in_racks(nodes, mbit, std::vector(racks, uplink), [=](int node) { return node % racks; });
}

std::string describe(const NetworkMap& map) {
  std::string text = fmt::format("nodes {:.0f}", fmt::join(map.node_mbit, " "));
  for (const Cut& cut : map.cuts) {
    text += fmt::format("; {} behind {:.0f}", cut.nodes, cut.mbit);
  }
  return text + (map.fits_a_tree ? "" : "; no tree");
}

// By the side without node 0, since which switch is the top one cannot be measured.
std::map<Nodes, double> uplinks_of(const NetworkMap& map) {
  std::map<Nodes, double> uplinks;
  for (const Cut& cut : map.cuts) {
    const Nodes side = cut.nodes[0] == 0 ? map.all_but(cut.nodes) : cut.nodes;
    double& mbit = uplinks.try_emplace(side, cut.mbit).first->second;
    mbit = std::min(mbit, cut.mbit);
  }
  return uplinks;
}

testing::AssertionResult matches(const NetworkMap& found, const NetworkMap& truth) {
  const auto close = [](double one, double other) { return std::abs(one / other - 1) < 0.1; };
  const auto same = [&](const auto& one, const auto& other) {
    return one.first == other.first && close(one.second, other.second);
  };
  if (found.fits_a_tree && std::ranges::equal(found.node_mbit, truth.node_mbit, close) &&
      std::ranges::equal(uplinks_of(found), uplinks_of(truth), same)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << describe(found) << "\ninstead of " << describe(truth);
}

// Two to five racks of unequal size, each with two of the fastest nodes and an uplink that the
// others can fill. Nodes are in rack order, dealt round the racks, or shuffled.
NetworkMap random_cluster(Random& random) {
  const int racks = 2 + random.below(4);
  const double fast = 50.0 * (1 + random.below(4));
  const double slow = fast / (1 << random.below(4));
  std::vector<std::tuple<int, int, double>> nodes;
  std::vector<double> sums(racks);
  const int placement = random.below(3);
  for (int rack = 0; rack < racks; ++rack) {
    for (int place = 0, size = 2 + random.below(5); place < size; ++place) {
      const double mbit = place < 2 || random.below(2) == 0 ? fast : slow;
      nodes.emplace_back(placement == 0   ? 0
                         : placement == 1 ? place
                                          : random.below(1000),
                         rack, mbit);
      sums[rack] += mbit;
    }
  }
  std::ranges::sort(nodes);
  std::vector<double> uplinks;
  for (const double sum : sums) {
    const double offered = std::min(sum, sum_of(sums) - sum);
    uplinks.push_back(offered * (0.08 + 0.45 * random.fraction()));
  }
  double& widest = *std::ranges::max_element(uplinks);
  widest = racks == 2 ? widest : std::min(widest, 0.7 * (sum_of(uplinks) - widest));
  for (double& uplink : uplinks) {
    uplink = std::min(uplink, widest);
  }
  NetworkMap map = in_racks(static_cast<int>(nodes.size()), fast, uplinks,
                            [&](int node) { return std::get<1>(nodes[node]); });
  std::ranges::transform(nodes, map.node_mbit.begin(), [](auto node) { return std::get<2>(node); });
  return map;
}

bool all_uplinks_limit(const NetworkMap& map) {
  double sum = 0;
  for (const Cut& cut : map.cuts) {
    sum += cut.mbit;
  }
  return map.cuts.size() == 2 || std::ranges::all_of(map.cuts, [&](const Cut& cut) {
           return cut.mbit < 0.75 * (sum - cut.mbit);
         });
}

TEST(Discovery, FindsTheRacksOfRandomClustersOnSharedCores) {
  constexpr int trials = 100;
  Random random{1};
  int right = 0;
  std::string mistakes;
  for (int trial = 0; trial < trials; ++trial) {
    FlowModel model{random_cluster(random), random.next()};
    while (!all_uplinks_limit(model.truth)) {
      model.truth = random_cluster(random);
    }
    model.shares_cores = true;
    model.limits = {{2000, [](const Flow&) { return true; }}};
    const auto result = matches(discover_network(model, model.truth.nodes()), model.truth);
    right += result ? 1 : 0;
    mistakes += result ? "" : fmt::format("{}: {}\n", trial, result.message());
    EXPECT_LT(model.rounds, 100 + 15 * model.truth.nodes()) << describe(model.truth);
  }
  EXPECT_GE(right, 0.97 * trials) << mistakes;
}

TEST(Discovery, CorrectsAnUplinkThatWasMeasuredThroughAThinnerOne) {
  const auto rack_of = [](int node) { return node < 3 ? 0 : node < 7 ? 1 : 2; };
  FlowModel model{in_racks(11, 100, {70, 41, 100}, rack_of), 1};
  NetworkMap map = model.truth;
  map.cuts[0].mbit = 41;
  recheck_uplink_rates(model, map);
  EXPECT_TRUE(matches(map, model.truth));
}

TEST(Discovery, FindsNoRackOnOneSwitch) {
  Random random{2};
  for (int trial = 0; trial < 100; ++trial) {
    NetworkMap truth{{400, 400}};
    for (int more = random.below(20); more > 0; --more) {
      truth.node_mbit.push_back(400.0 / (1 << random.below(1 + trial % 4)));
    }
    FlowModel model{truth, random.next()};
    model.shares_cores = true;
    model.limits = {{600 + 2000 * random.fraction(), [](const Flow&) { return true; }}};
    const NetworkMap found = discover_network(model, truth.nodes());
    EXPECT_TRUE(found.cuts.empty() && found.fits_a_tree) << describe(found);
  }
}

TEST(Discovery, TakesRoundsInProportionToTheNodes) {
  for (const auto& [rack_size, uplink] : {std::pair{4, 25.0}, {4, 250.0}, {8, 300.0}}) {
    std::vector<int> rounds_per_node;
    for (const int nodes : {32, 128}) {
      FlowModel model{dealt(nodes, 100, nodes / rack_size, uplink), 3};
      EXPECT_TRUE(matches(discover_network(model, nodes), model.truth));
      rounds_per_node.push_back(model.rounds / nodes);
    }
    EXPECT_LE(rounds_per_node[1], rounds_per_node[0] + 1) << rack_size << " behind " << uplink;
    EXPECT_LE(rounds_per_node[1], 15);
  }
}

TEST(Discovery, LeavesOutAnUplinkThatNeverLimits) {
  FlowModel model{in_racks(12, 100, {40, 60, 150}, [](int node) { return node / 4; }), 4};
  NetworkMap visible = model.truth;
  visible.cuts.pop_back();
  EXPECT_TRUE(matches(discover_network(model, 12), visible));
  EXPECT_TRUE(
      matches(discover_network(model, 12, {{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}}), visible));
}

TEST(Discovery, HangsAllRacksFromTheTopSwitch) {
  const auto one_large = [](int node) { return std::max(0, node / 3 - 2); };
  for (const NetworkMap& truth :
       {in_racks(15, 100, {50, 50, 50}, one_large), dealt(8, 100, 2, 50)}) {
    FlowModel model{truth, 5};
    EXPECT_TRUE(std::ranges::equal(discover_network(model, truth.nodes()).cuts, truth.cuts, {},
                                   &Cut::nodes, &Cut::nodes));
  }
}

TEST(Discovery, FindsADeeperTreeWithAHintOrWithoutOrWithAWrongOne) {
  NetworkMap truth = in_racks(27, 100, std::vector(9, 120.0), [](int node) { return node / 3; });
  for (const Cut& pod : in_racks(27, 100, {70, 80, 90}, [](int node) { return node / 9; }).cuts) {
    truth.cuts.push_back(pod);
  }
  std::vector<std::string> right;
  std::vector<std::string> wrong;
  for (int node = 0; node < 27; ++node) {
    right.push_back(switches_in(fmt::format("top.p{}.r{}.n{}.example", node / 9, node / 3, node),
                                "switch.switch.switch.node"));
    wrong.push_back(switches_in(fmt::format("top.r{}.n{}", node % 3, node), ""));
  }
  EXPECT_EQ(right[26], "top.p2.r8");
  EXPECT_EQ(wrong[26], "top.r2");
  for (const auto& hint : {right, wrong, std::vector<std::string>(27)}) {
    FlowModel model{truth, 6};
    EXPECT_TRUE(matches(discover_network(model, 27, nodes_by_switch(hint)), truth)) << hint[0];
  }
}

TEST(Discovery, SaysWhenNoTreeFits) {
  const std::function<bool(const Flow&)> limits[] = {
      [](const Flow&) { return true; },
      [](const Flow& flow) { return (flow.from < 6) != (flow.to < 6); },
      [](const Flow& flow) { return (flow.from + flow.to) % 3 == 0; }};
  for (const auto& applies : limits) {
    FlowModel model{{std::vector(12, 100.0)}, 7};
    model.limits = {{150, applies}};
    const NetworkMap found = discover_network(model, 12);
    EXPECT_FALSE(found.fits_a_tree) << describe(found);
  }
}

TEST(Discovery, TakesASlowSingleStreamForNoFault) {
  FlowModel model{{std::vector(12, 100.0)}, 8};
  model.max_flow_mbit = 60;
  EXPECT_TRUE(matches(discover_network(model, 12), model.truth));
}

TEST(LinkRates, BlameTheLinkThatChanged) {
  const NetworkMap before = dealt(16, 200, 4, 50);
  FlowModel model{before, 9};
  model.truth.cuts[2].mbit = 10;
  model.truth.node_mbit[5] = 20;
  NetworkMap found = before;
  measure_node_rates(model, found);
  measure_uplink_rates(model, found);
  EXPECT_TRUE(matches(found, model.truth));
}

}  // namespace
}  // namespace collbench

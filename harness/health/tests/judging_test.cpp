// Links and uplinks are judged on a model of the network, with noise and stalls.
#include <gtest/gtest.h>

#include "collectives/calibration/racks/discovery.hpp"
#include "collectives/calibration/tests/flow_model.hpp"
#include "harness/health/link_check.hpp"
#include "harness/health/outliers.hpp"
#include "harness/health/uplink_check.hpp"

namespace collbench {
namespace {

class BothWaysModel : public FlowModel {
 public:
  using FlowModel::FlowModel;
  Directions directions() const override { return Directions::both; }
};

// Node n is in rack n mod the number of uplinks.
NetworkMap network(int nodes, const std::vector<double>& links,
                   const std::vector<double>& uplinks) {
  NetworkMap map;
  for (const double mbit : uplinks) {
    map.cuts.push_back({.mbit = mbit});
  }
  for (int node = 0; node < nodes; ++node) {
    const std::size_t place = node / std::max<std::size_t>(uplinks.size(), 1);
    map.node_mbit.push_back(links[place % links.size()]);
    if (!uplinks.empty()) {
      map.cuts[node % uplinks.size()].nodes.push_back(node);
    }
  }
  return map;
}

using Blame = std::vector<std::pair<Fault, std::vector<Rank>>>;

Blame blame_on(BothWaysModel& model, const std::optional<NetworkMap>& good_day = std::nullopt) {
  NetworkMap map = discover_network(model, model.truth.nodes());
  const std::vector<NodeRates> rates = check_links(model, map, good_day);
  const std::vector<SlowUplink> uplinks = check_uplinks(model, map, good_day);
  Blame blame;
  for (const Findings& findings :
       {findings_of(rates, map.topology(), false), findings_of(uplinks, map.topology(), false)}) {
    for (const Finding& finding : findings) {
      blame.emplace_back(finding.what, finding.ranks);
    }
  }
  return blame;
}

Blame blame_on(const NetworkMap& truth, const std::optional<NetworkMap>& good_day = std::nullopt) {
  BothWaysModel model{truth, 1};
  return blame_on(model, good_day);
}

std::vector<NetworkMap> healthy_networks() {
  return {network(8, {200}, {}),
          network(16, {400, 50}, {}),
          network(12, {400, 100, 50}, {}),
          network(16, {200}, {50, 50, 50, 50}),
          network(16, {60}, {90, 90, 90, 90}),
          network(12, {200, 200, 100, 100}, {100, 100, 100}),
          network(8, {100}, {50, 50})};
}

TEST(Outliers, AClassIsNoFaultButALoneSlowOneIs) {
  const auto found = find_outliers({{400}, {50}, {398}, {51}, {340}, {800}, {40}}, {1.05, 1.09});
  const std::vector<std::optional<Figures>> expected{{}, {}, {}, {}, {{399}}, {}, {{50.5}}};
  EXPECT_EQ(found, expected);
}

TEST(Outliers, ASlowerClassNearbyIsNoExcuse) {
  const auto found = find_outliers({{6}, {6}, {3}, {2}, {2}}, {1.25, 1.7});
  EXPECT_EQ(found[2], Figures{6});
}

TEST(Outliers, TwoAmongHundredsAreNoClass) {
  std::vector<Figures> all(200, {100});
  all[3] = all[7] = {10};
  EXPECT_EQ(std::ranges::count(find_outliers(all, {1.05, 1.09}), std::optional<Figures>{{100}}), 2);
}

TEST(Judging, HealthyNetworksHaveNoFinding) {
  for (const NetworkMap& truth : healthy_networks()) {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      BothWaysModel model{truth, seed};
      EXPECT_EQ(blame_on(model), Blame{}) << truth.nodes() << " nodes, seed " << seed;
    }
    EXPECT_EQ(blame_on(truth, truth), Blame{});
  }
}

TEST(Judging, OneSlowLinkIsNamedInEitherDirection) {
  std::uint64_t seed = 0;
  for (const NetworkMap& truth : healthy_networks()) {
    const int node = Random{++seed}.below(truth.nodes());
    const Blame expected{{Fault::link, {node}}};
    NetworkMap slowed = truth;
    slowed.node_mbit[node] *= 0.87;
    EXPECT_EQ(blame_on(slowed), expected) << seed;
    for (const auto end : {&Flow::from, &Flow::to}) {
      BothWaysModel model{truth, seed};
      model.limits.push_back(
          {0.6 * truth.node_mbit[node], [=](const Flow& flow) { return flow.*end == node; }});
      EXPECT_EQ(blame_on(model), expected) << seed;
    }
  }
}

TEST(Judging, AThinUplinkIsNamedWhetherTheOthersLimitOrNot) {
  const Blame expected{{Fault::uplink, {2, 6, 10, 14}}};
  EXPECT_EQ(blame_on(network(16, {200}, {50, 50, 30, 50})), expected);
  EXPECT_EQ(blame_on(network(16, {100}, {1000, 1000, 100, 1000})), expected);
}

TEST(Judging, WhatHasALikeShowsOnlyAgainstAGoodDay) {
  const NetworkMap good = network(16, {400, 50}, {});
  NetworkMap dropped = good;
  dropped.node_mbit[4] = 50;
  EXPECT_EQ(blame_on(dropped), Blame{});
  EXPECT_EQ(blame_on(dropped, good), (Blame{{Fault::link, {4}}}));

  const NetworkMap halved = network(12, {200}, {50, 50, 50});
  EXPECT_EQ(blame_on(halved), Blame{});
  EXPECT_EQ(blame_on(halved, network(12, {200}, {100, 100, 100})).size(), 3);
}

TEST(Judging, OnlyTheRackOfFastNodesFillsItsUplink) {
  NetworkMap truth = network(12, {100}, {400, 400, 400});
  for (const int node : truth.cuts[0].nodes) {
    truth.node_mbit[node] = 200;
  }
  EXPECT_EQ(blame_on(truth), Blame{});
}

TEST(Judging, OfTwoNodesBothAreNamed) {
  EXPECT_EQ(blame_on(network(2, {1000, 100}, {}), network(2, {1000}, {})),
            (Blame{{Fault::link, {0}}, {Fault::link, {1}}}));
}

TEST(Judging, RoundsGrowNoFasterThanTheNodes) {
  const auto rounds = [](int nodes) {
    BothWaysModel model{network(nodes, {200}, {}), 1};
    model.truth.node_mbit[5] = 100;
    EXPECT_EQ(blame_on(model), (Blame{{Fault::link, {5}}}));
    return model.rounds;
  };
  EXPECT_LE(rounds(64), 4 * rounds(16));
}

}  // namespace
}  // namespace collbench

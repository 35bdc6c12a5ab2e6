#include "collectives/model/platform/topology.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "collectives/model/link_loads.hpp"
#include "collectives/model/platform/sample.hpp"
#include "collectives/model/tests/racked.hpp"

namespace collbench {
namespace {

using enum Collective;

// The bound for blocks of a million bits, in seconds times the given rate: so many blocks.
double blocks_at(double mbit, Collective collective, const Platform& platform) {
  const Problem problem{collective, platform.ranks(), 0, 125'000};
  return to_us(link_bound(problem, Topology{platform})) / 1e6 * mbit;
}

TEST(Topology, ARouteClimbsToTheLowestCommonSwitch) {
  Platform platform = racked_platform(4, {100}, {0, 0, 1, 2}, {10, 20, 30});
  platform.racks.push_back({Rate::of_mbit(5)});
  platform.racks[0].parent = platform.racks[1].parent = 3;
  const Topology topology{platform};
  const auto rates = [&](LinkId from, LinkId to) {
    std::vector<double> mbit;
    for (const PortId port : topology.route(from, to)) {
      mbit.push_back(topology.rate_of_port(port).mbit() * (is_down_port(port) ? -1 : 1));
    }
    return mbit;
  };
  EXPECT_EQ(rates(0, 1), (std::vector<double>{100, -100}));
  EXPECT_EQ(rates(0, 2), (std::vector<double>{100, 10, -20, -100}));
  EXPECT_EQ(rates(3, 1), (std::vector<double>{100, 30, -5, -10, -100}));
  EXPECT_EQ(platform.path(3, 1).rate.mbit(), 5);
  EXPECT_EQ(platform.path(0, 2).rate.mbit(), 10);
}

TEST(Bounds, ABlockThatIsCopiedOrReducedCrossesALinkOnce) {
  // Ranks 0 and 1 are in one rack, and 2 and 3 in another. The last two links are the uplinks.
  const Topology topology{racked_platform(4, {100}, {0, 0, 1, 1}, {10})};
  using Loads = std::vector<Bytes>;
  const auto shares = std::make_shared<Shares>(Loads{1, 20, 300, 0});
  for (const Collective collective : {Collective::allgatherv, Collective::reduce_scatter}) {
    EXPECT_EQ(min_link_loads({.collective = collective, .ranks = 4, .shares = shares}, topology),
              (Loads{320, 301, 300, 321, 300, 300}));
  }
  EXPECT_EQ(min_link_loads({Collective::reduce_scatter_block, 4, 0, 5}, topology),
            (Loads{15, 15, 15, 15, 10, 10}));
  const auto star = std::make_shared<Traffic>(4, std::vector<Transfer>{{0, 2, 7}, {0, 3, 7}});
  const auto loads_of = [&](Collective collective) {
    return min_link_loads({.collective = collective, .ranks = 4, .traffic = star}, topology);
  };
  EXPECT_EQ(loads_of(Collective::neighbor_allgather), (Loads{7, 0, 7, 7, 7, 7}));
  EXPECT_EQ(loads_of(Collective::neighbor_alltoall), (Loads{14, 0, 7, 7, 14, 14}));
}

TEST(Topology, ACommunicatorSeesOnlyTheUplinksBetweenItsRanks) {
  EXPECT_FALSE(Topology{thin_racks().subset({1, 5, 9})}.has_uplinks());
  EXPECT_EQ(thin_racks().subset({15, 3, 2}).racks.size(), 2);
}

TEST(LinkBound, CountsTheBlocksThatCrossTheBusiestUplink) {
  const std::pair<Collective, double> expected[] = {
      {bcast, 1},      {reduce, 1},    {scan, 1},        {gather, 12},  {scatter, 12},
      {allgather, 12}, {alltoall, 48}, {allreduce, 1.5}, {pingpong, 1}, {barrier, 0}};
  for (const auto& [collective, blocks] : expected) {
    EXPECT_NEAR(blocks_at(50, collective, thin_racks()), blocks, 1e-4) << name_of(collective);
  }
}

TEST(LinkBound, AllreduceTakesTheWorstGrouping) {
  const auto seconds = [](const Platform& platform) { return blocks_at(1, allreduce, platform); };
  // Every node alone; the slowest link; two racks whole and one taken apart; within one rack.
  EXPECT_NEAR(seconds(racked_platform(8, {120, 60}, {no_rack}, {})), 14. / 720, 1e-8);
  EXPECT_NEAR(seconds(racked_platform(16, {400, 50}, {no_rack}, {})), 1. / 50, 1e-8);
  EXPECT_NEAR(seconds(racked_platform(9, {200, 200, 60}, {0, 1, 2}, {60, 60, 900})), 8. / 300,
              1e-8);
  EXPECT_NEAR(seconds(racked_platform(8, {60, 900}, {0, 1}, {70, 900})), 8. / 310, 1e-8);
}

TEST(Sample, KeepsEveryRackAndHowMuchItsUplinkLimits) {
  const Platform large = racked_platform(512, {100}, {0, 1, 2, 3}, {3200});
  const auto [small, root] = sample_of(large, 511, 64);
  const Topology topology{small};
  EXPECT_EQ(root, 63);
  ASSERT_EQ(topology.link_count(), 68);
  for (LinkId uplink = 64; uplink < 68; ++uplink) {
    EXPECT_NEAR(topology[uplink].ranks_below, 16, 1);
    EXPECT_DOUBLE_EQ(topology[uplink].rate.mbit(), 25 * topology[uplink].ranks_below);
  }
}

TEST(Sample, TakesFewerRacksRatherThanRacksTooSmallToFillAnUplink) {
  std::vector<int> racks(128);
  std::iota(racks.begin(), racks.end(), 0);
  const Topology topology{sample_of(racked_platform(4096, {100}, racks, {400}), 0, 64).platform};
  ASSERT_EQ(topology.link_count(), 64 + 8);
  for (LinkId uplink = 64; uplink < topology.link_count(); ++uplink) {
    EXPECT_NEAR(100 * topology[uplink].ranks_below / topology[uplink].rate.mbit(), 8, 1);
  }
}

}  // namespace
}  // namespace collbench

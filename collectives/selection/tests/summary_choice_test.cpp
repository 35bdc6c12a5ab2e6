#include "collectives/selection/summary_choice.hpp"

#include <gtest/gtest.h>

#include "collectives/model/tests/racked.hpp"
#include "collectives/selection/choice.hpp"

namespace collbench {
namespace {

TrafficSummary even_summary(int ranks, Bytes block) {
  const Bytes each = (ranks - 1) * block;
  return {block, each, each, ranks * each, std::int64_t{ranks} * (ranks - 1)};
}

// It has no traffic, so reading any would crash.
std::string choice_for(const TrafficSummary& summary, const Platform& platform,
                       const Tuning* tuning = nullptr) {
  const Problem problem{
      .collective = Collective::alltoallv, .ranks = platform.ranks(), .summary = summary};
  return choose_variant(problem, platform, tuning).name();
}

Platform with_short_queues(int ranks) {
  Platform platform = racked_platform(ranks, {100}, {no_rack}, {});
  platform.port_queue = 64 * KiB;
  return platform;
}

TEST(Summary, ThePartsThatRanksSeeJoinToTheWhole) {
  const std::vector<Transfer> cells{{0, 0, 900}, {0, 1, 5}, {0, 2, 7}, {1, 2, 11}, {2, 0, 2}};
  TrafficSummary summary;
  for (Rank rank = 0; rank < 3; ++rank) {
    std::vector<Transfer> own = cells;
    std::erase_if(own, [&](const Transfer& cell) { return cell.from != rank && cell.to != rank; });
    summary = joined(summary, summary_at({3, own}, rank));
  }
  EXPECT_EQ(summary, (TrafficSummary{11, 18, 12, 25, 4}));
}

TEST(Summary, TheModelPacesOnlyWhatWouldCongest) {
  const TrafficSummary large = even_summary(16, 128 * KiB);
  EXPECT_EQ(choice_for(large, racked_platform(16, {100}, {no_rack}, {})), "native");
  for (const Platform& platform :
       {with_short_queues(16), racked_platform(16, {400, 50}, {no_rack}, {}),
        racked_platform(16, {200}, {0, 1, 2, 3}, {50})}) {
    EXPECT_EQ(choice_for(large, platform), "receiver-driven");
    EXPECT_EQ(choice_for(even_summary(16, 64), platform), "native");
  }
}

TEST(Summary, SkewGetsAPlanOfAllCountsOnlyWithinTheBudget) {
  for (const int ranks : {16, 4096}) {
    TrafficSummary skewed = even_summary(ranks, 16 * KiB);
    skewed.max_in *= 4;
    EXPECT_EQ(choice_for(skewed, with_short_queues(ranks)),
              ranks == 16 ? "delay" : "receiver-driven");
  }
  EXPECT_TRUE(affords_all_counts(even_summary(100, MiB), 100));
  EXPECT_FALSE(affords_all_counts(even_summary(100, KiB), 100));
  EXPECT_FALSE(affords_all_counts(even_summary(11'586, GiB), 11'586));
}

TEST(Summary, OnlyARuleWithoutConditionsHoldsForAnyCounts) {
  const Platform platform = with_short_queues(4);
  const auto any_counts = [&](std::vector<Rule> rules) {
    const auto variant = choose_for_any_counts(Collective::alltoallv, platform,
                                               {.platform = platform, .rules = std::move(rules)});
    return variant ? variant->name() : "";
  };
  const Rule always{.collective = Collective::alltoallv, .variant = "pairwise"};
  const Rule when_short{.collective = Collective::alltoallv, .below = KiB, .variant = "native"};
  EXPECT_EQ(any_counts({{.below = KiB, .variant = "chain"}, always, when_short}), "pairwise");
  EXPECT_EQ(any_counts({when_short, always}), "");
  EXPECT_EQ(any_counts({}), "");
  const Tuning sized{.platform = platform, .rules = {when_short, always}};
  EXPECT_EQ(choice_for(even_summary(4, KiB - 1), platform, &sized), "native");
  EXPECT_EQ(choice_for(even_summary(4, KiB), platform, &sized), "pairwise");
}

TEST(Summary, ALargeAlltoallGetsNoPlanOfAllPairs) {
  const Problem problem{.collective = Collective::alltoall, .ranks = 1000, .bytes = 16 * KiB};
  EXPECT_EQ(choose_variant(problem, with_short_queues(1000), nullptr).name(), "receiver-driven");
}

}  // namespace
}  // namespace collbench

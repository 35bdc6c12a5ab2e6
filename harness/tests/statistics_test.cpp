#include <gtest/gtest.h>

#include <numeric>

#include "collectives/base/random.hpp"
#include "harness/results/csv.hpp"
#include "harness/timing/stopping_rule.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

Measurement rounds_of(const std::vector<double>& times_us) {
  Measurement measurement;
  for (const double time : times_us) {
    measurement.rounds.push_back({{.time = from_us(time)}});
  }
  return measurement;
}

TEST(Interval, UsesTheTabulatedOrderStatistics) {
  EXPECT_FALSE(median_interval({1, 2, 3, 4, 5}));
  for (const auto& [count, low] : {std::pair{6, 1}, {9, 2}, {20, 6}, {100, 40}}) {
    std::vector<double> values(count);
    std::iota(values.rbegin(), values.rend(), 1);
    EXPECT_EQ(median_interval(values)->low, low);
    EXPECT_EQ(median_interval(values)->high, count + 1 - low);
  }
}

TEST(Interval, CoversTheMedianOfASkewedDistribution) {
  Random random{7};
  int covered = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<double> values(6 + trial % 19);
    for (double& value : values) {
      value = 1 / (1 - random.fraction());
    }
    covered += median_interval(values)->contains(2) ? 1 : 0;
  }
  EXPECT_GE(covered, 950);
}

TEST(Summary, PairsRoundsSoThatDriftNeitherHidesNorMakesAWin) {
  Measurement ours = rounds_of({10, 20, 30, 40, 50, 60});
  ours.setup = 35us;
  const std::vector<Row> rows =
      summarise({{.variant = "native", .kind = VariantKind::library},
                 {.variant = "ours"},
                 {.variant = "close"}},
                {rounds_of({11, 22, 33, 44, 55, 66}), ours, rounds_of({9, 21, 31, 41, 49, 61})});
  EXPECT_EQ(rows[0].verdict, "");
  EXPECT_EQ(rows[1].verdict, "winner");
  EXPECT_EQ(rows[2].verdict, "tie");
  EXPECT_NEAR(*rows[1].speedup_low, 1.1, 1e-9);
  EXPECT_EQ(rows[1].payback_calls, 10);
  EXPECT_FALSE(rows[1].p95_us);
}

TEST(Stopping, NeedsSixRoundsAndThenPrecisionOrTime) {
  const StoppingRule rule{.time_cap = 1s};
  EXPECT_LT(rule.progress(5, 9s, {rounds_of({9, 9, 9, 9, 9})}), 1);
  EXPECT_EQ(rule.progress(6, 0s, {rounds_of({9, 9, 9, 9, 9, 9})}), 1);
  const Measurement noisy = rounds_of({1, 2, 3, 4, 5, 6});
  EXPECT_LT(rule.progress(6, 900ms, {noisy}), 1);
  EXPECT_EQ(rule.progress(6, 1s, {noisy}), 1);
  EXPECT_LT((StoppingRule{.cycle = 4}.progress(6, 9s, {noisy})), 1);
}

TEST(Stopping, AFixedCountIsMetExactly) {
  for (const int samples : {1, 5, 24, 25, 60, 1000}) {
    const StoppingRule rule{.samples = samples, .cycle = 5};
    int taken = 0;
    for (int round = 0; rule.progress(round, 0s, {Measurement{}}) < 1; ++round) {
      taken += rule.samples_in_round(round, 1us);
    }
    EXPECT_EQ(taken, samples);
  }
}

TEST(Csv, TextStaysText) {
  EXPECT_EQ(csv_cell("plain"), "plain");
  EXPECT_EQ(csv_cell("=cmd(\"x\"),\n"), "\"'=cmd(\"\"x\"\"), \"");
}

}  // namespace
}  // namespace collbench

#include "collectives/runtime/executor/throttle.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "collectives/calibration/calibration.hpp"
#include "collectives/model/predictor/predictor.hpp"
#include "collectives/selection/variants.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

TEST(Throttle, EachOperationOccupiesItsResourceForItsTimeOverTheSpeed) {
  const CostCurve curve{{{0, 1us}, {1000, 11us}}};
  EXPECT_EQ(curve(500), 6us);
  EXPECT_EQ(curve(3000), 33us);
  Throttle quarter{{curve, curve}, {1, 0.25}, 1};
  EXPECT_EQ(quarter.send_posted(500, 100us), 118us);
  EXPECT_EQ(quarter.send_posted(500, 100us), 142us);
  EXPECT_EQ(quarter.receive_done(500, 0, 106us), 124us);
  EXPECT_EQ(quarter.receive_done(500, 0, 106us), 148us);
  EXPECT_EQ(quarter.combine_done(0, 100us), 104us);
}

constexpr Bytes size = 64 * KiB;
constexpr Time full_speed = 1ms;
const CostCurve wire{{{0, 0us}, {size, full_speed}}};

// When the last message is received, if all are ready at 0 and MPI delivers each in `full_speed`.
Time finish_of(const std::vector<std::pair<Rank, Rank>>& messages,
               const std::vector<double>& speeds) {
  std::vector<Throttle> ranks;
  for (Rank rank = 0; rank < std::ssize(speeds); ++rank) {
    ranks.push_back({{wire, wire}, speeds, rank});
  }
  Time finish{};
  for (const auto& [from, to] : messages) {
    const Time arrived = ranks[from].send_posted(size, {}) + full_speed;
    finish = std::max(finish, ranks[to].receive_done(size, from, arrived));
  }
  return finish;
}

TEST(Throttle, AMessageTakesItsTimeOverTheSlowerEndsSpeed) {
  EXPECT_EQ(finish_of({{0, 1}}, {0.25, 0.25}), 4ms);
  EXPECT_EQ(finish_of({{0, 1}}, {1, 0.25}), 4ms);
  EXPECT_EQ(finish_of({{0, 1}}, {0.25, 1}), 4ms);
  EXPECT_EQ(finish_of({{0, 1}}, {0.5, 0.25}), 4ms);
  EXPECT_EQ(finish_of({{0, 1}}, {0.25, 0.5}), 4ms);
}

TEST(Throttle, ConvergingMessagesTakeWhatThePredictorSays) {
  const Problem problem{.collective = Collective::gather, .ranks = 4, .bytes = size};
  const Variant linear = find_variant(problem.collective, "linear");
  for (const double root : {1.0, 0.5, 0.25}) {
    for (const double others : {1.0, 0.5, 0.25}) {
      const std::vector speeds{root, others, others, others};
      const Platform platform = with_speeds(unthrottled_platform({wire, wire}, 4), speeds);
      const Plan plan = linear.planner({problem, platform, linear.parameters});
      const double predicted =
          to_us(predict(*schedules_within(100, plan, problem), platform).finish);
      EXPECT_NEAR(to_us(finish_of({{1, 0}, {2, 0}, {3, 0}}, speeds)), predicted, 0.1 * predicted)
          << root << " from " << others;
    }
  }
}

}  // namespace
}  // namespace collbench

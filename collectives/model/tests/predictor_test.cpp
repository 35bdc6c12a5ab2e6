#include "collectives/model/predictor/predictor.hpp"

#include <gtest/gtest.h>

#include "collectives/base/random.hpp"
#include "collectives/model/bounds.hpp"
#include "collectives/model/tests/playing.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

TEST(Predictor, ALoneMessageCostsItsMessageTime) {
  Random random{1};
  const auto time = [&] { return Time{random.below(20'000)}; };
  const auto rate = [&] { return Rate{1'000'000 + random.below(1'000'000'000)}; };
  for (int trial = 0; trial < 600; ++trial) {
    Platform platform;
    platform.speeds = {{time(), time(), time(), rate(), rate(), 0},
                       {time(), time(), time(), rate(), rate(), trial % 3 == 0 ? 0 : 1}};
    if (trial % 5 == 0) {
      platform.pairs.assign(4, {time(), rate()});
    }
    const Bytes size = random.below(Bytes{1} << random.below(28));
    ASSERT_EQ(play_at_once(platform, {{0, 1, size}}, {.model = Model::loggp}).finish,
              platform.message_time(0, 1, size))
        << "trial " << trial;
  }
}

TEST(Predictor, OverheadsTakeTurnsOnTheCpu) {
  const Platform platform = nominal_platform(4);
  EXPECT_EQ(play_at_once(platform, {{0, 1, 0}, {0, 2, 0}, {0, 3, 0}}).rank_finish,
            (std::vector<Time>{3us, 4us, 5us, 6us}));
  EXPECT_EQ(play_at_once(platform, {{1, 0, 0}, {2, 0, 0}, {3, 0, 0}}).finish, 6us);
}

TEST(Predictor, LinksAreSharedButFullDuplex) {
  Platform platform = bare_links({10, 10, 10, 10});
  EXPECT_EQ(play_at_once(platform, {{0, 1, 1'000'000}, {1, 0, 1'000'000}}).finish, 100ms);
  EXPECT_EQ(play_at_once(platform, {{1, 0, 1'000'000}, {2, 0, 1'000'000}}).finish, 200ms);
  const Prediction fanned = play_at_once(platform, {{0, 1, 1'000'000}, {0, 2, 1'000'000}});
  EXPECT_EQ(fanned.finish, 200ms);
  EXPECT_GT(fanned.rank_finish[1], 175ms) << "turns end at most two packets apart";
  platform.speeds[3].node = 0;
  EXPECT_EQ(play_at_once(platform, {{0, 1, 1'000'000}, {3, 2, 1'000'000}}).finish, 200ms);
}

TEST(Predictor, ASlowReceiverLeavesItsShareToTheOthers) {
  const Prediction prediction =
      play_at_once(bare_links({80, 10, 80}), {{0, 1, 8'000'000}, {0, 2, 7'000'000}});
  EXPECT_NEAR(to_us(prediction.rank_finish[1]), 800'000, 8000);
  EXPECT_NEAR(to_us(prediction.rank_finish[2]), 100'000, 15'000);
}

TEST(Predictor, AnIdleLinkPassesItsBurstAtOnce) {
  Platform platform = bare_links({10, 80});
  platform.burst = 16'000;
  EXPECT_EQ(play_at_once(platform, {{0, 1, 10'000}}).finish, 0us);
  EXPECT_EQ(play_at_once(platform, {{1, 0, 116'000}}).finish, 10ms);
}

TEST(Predictor, OnlyLongAndSynchronousSendsWaitForALateReceiver) {
  const auto finishes = [](Bytes size, bool synchronous) {
    const auto build = [&](Builder& builder) {
      if (builder.rank() == 1) {
        builder.receive(0, builder.scratch(size));
      } else if (synchronous) {
        builder.send_synchronously(1, builder.scratch(size));
      } else {
        builder.send(1, builder.scratch(size));
      }
    };
    return play(nominal_platform(2), build, {.eager_limit = 1250, .entries = {0us, 100us}})
        .rank_finish;
  };
  EXPECT_EQ(finishes(1250, false), (std::vector<Time>{1us, 101us}));
  EXPECT_EQ(finishes(1250, true), (std::vector<Time>{102us, 101us}));
  EXPECT_EQ(finishes(12'500, false), (std::vector<Time>{115us, 118us}));
}

TEST(Predictor, OverSocketsAcknowledgementsQueueBehindIncomingData) {
  Platform platform = bare_links({80, 10, 80});
  platform.network_protocol.buffer = MiB;
  EXPECT_EQ(play_at_once(platform, {{0, 1, 1'000'000}}).finish, 100ms);
  EXPECT_EQ(play_at_once(platform, {{1, 2, 1'000'000}}).finish, 100ms);
  const auto relay = [](Builder& builder) {
    const Rank rank = builder.rank();
    if (rank > 0) {
      builder.receive(rank - 1, builder.scratch(1'000'000));
    }
    if (rank < 2) {
      builder.send(rank + 1, builder.scratch(1'000'000), {builder.hold_until(rank * 40ms)});
    }
  };
  EXPECT_GT(play(platform, relay).finish, 40ms + 110ms);
  platform.network_protocol.buffer = 0;
  EXPECT_LT(play(platform, relay).finish, 40ms + 110ms);
}

TEST(Predictor, FlagsAQueueThatOverflows) {
  Platform platform = bare_links({10, 10, 10, 10});
  const std::vector<Transfer> incast{{1, 0, 60'000}, {2, 0, 60'000}, {3, 0, 60'000}};
  EXPECT_FALSE(play_at_once(platform, incast).overflows_a_queue);
  platform.port_queue = 64 * KiB;
  EXPECT_TRUE(play_at_once(platform, incast).overflows_a_queue);
  EXPECT_FALSE(play_at_once(platform, {{1, 0, 8 * MiB}}).overflows_a_queue);
}

TEST(Predictor, PricesHoldsCombinesAndCopies) {
  const auto build = [](Builder& builder) {
    const Range left = builder.scratch(8000);
    const Range right = builder.scratch(8000);
    builder.copy(left, right, {builder.hold_until(10us)});
    builder.hold_for(5us, {builder.combine(left, right)});
  };
  EXPECT_EQ(play(nominal_platform(1), build, {.entries = {100us}}).finish, 118us);
}

TEST(Predictor, RecordsMessagesOnRequest) {
  const std::vector<Transfer> transfers{{0, 1, 0}, {0, 2, 1250}};
  EXPECT_TRUE(play_at_once(nominal_platform(3), transfers).messages.empty());
  const auto messages =
      play_at_once(nominal_platform(3), transfers, {.record_messages = true}).messages;
  ASSERT_EQ(messages.size(), 2);
  const auto [from, to, size, start, end] = messages[1];
  EXPECT_EQ(std::tuple(from, to, size, start, end), std::tuple(0, 2, 1250, 1us, 6us));
}

TEST(Predictor, RefusesStrayMessagesAndDeadlocks) {
  const auto stray = [](Builder& builder) { builder.send_token(1 - builder.rank()); };
  EXPECT_THROW(play(nominal_platform(2), stray), std::logic_error);
  const auto stuck = [](Builder& builder) {
    builder.send_token(1 - builder.rank(), {builder.receive_token(1 - builder.rank())});
  };
  EXPECT_THROW(play(nominal_platform(2), stuck), Deadlock);
}

TEST(LowerBound, FollowsTheBusiestLink) {
  using enum Collective;
  Platform platform = bare_links({20, 10, 20, 20});
  for (const Collective collective : {bcast, reduce, allreduce}) {
    EXPECT_EQ(lower_bound({collective, 4, 0, 1000}, platform), 100us);
  }
  EXPECT_EQ(lower_bound({gather, 4, 0, 1000}, platform), 150us);
  EXPECT_EQ(lower_bound({gather, 4, 1, 1000}, platform), 300us);
  const auto traffic = std::make_shared<Traffic>(
      4, std::vector<Transfer>{{0, 0, 9000}, {3, 0, 4000}, {2, 0, 2000}, {2, 1, 500}});
  const Problem exchange{.collective = alltoallv, .ranks = 4, .traffic = traffic};
  EXPECT_EQ(lower_bound(exchange, platform), 300us);
  platform.speeds[3].node = 0;
  EXPECT_EQ(lower_bound({gather, 4, 0, 1000}, platform), 100us);
  EXPECT_EQ(lower_bound(exchange, platform), 125us);
}

TEST(LowerBound, OfAShortMessageIsTheBestLogPTree) {
  using enum Collective;
  Platform platform = nominal_platform(8);
  for (RankSpeed& speed : platform.speeds) {
    speed.send_overhead = 4us;
    speed.receive_overhead = 2us;
    speed.latency = 2us;
  }
  EXPECT_EQ(lower_bound({bcast, 8, 0, 8}, platform), 24us);
  EXPECT_EQ(lower_bound({reduce, 8, 0, 8}, platform), 20us);
  EXPECT_EQ(lower_bound({allreduce, 8, 0, 8}, platform), 24us);
  platform.speeds[5].receive_overhead = 50us;
  EXPECT_EQ(lower_bound({bcast, 8, 0, 8}, platform), 58us);
  EXPECT_EQ(lower_bound({bcast, 8, 0, 0}, platform), 0us);
  EXPECT_EQ(lower_bound({gather, 1, 0, 8}, nominal_platform(1)), 0us);
}

}  // namespace
}  // namespace collbench

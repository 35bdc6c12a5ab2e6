// Ranks that share cores, and what sockets do to the messages of a program.
#include <gtest/gtest.h>

#include <set>

#include "collectives/model/platform/platform_file.hpp"
#include "collectives/model/platform/scaling.hpp"
#include "collectives/model/tests/playing.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

Platform on_cores(int ranks, int cores) {
  Platform platform = nominal_platform(ranks);
  platform.shared_cores = cores;
  return platform;
}

// 10 bytes a microsecond.
Platform over_sockets(int ranks) {
  Platform platform = bare_links(std::vector<std::int64_t>(ranks, 10));
  platform.network_protocol = {.sent_ahead = 0, .buffer = 64 * KiB};
  return platform;
}

TEST(SharedCores, ComputationsTakeTurnsOnlyOnRequest) {
  const auto build = [](Builder& builder) { builder.compute(300ms); };
  const Prediction shared = play(on_cores(6, 2), build, {.turn_seed = 1});
  // Those that are done first still poll once.
  EXPECT_NEAR(to_us(shared.finish), 900'000, 10);
  for (Rank rank = 0; rank < 6; ++rank) {
    EXPECT_GT(shared.rank_finish[rank], 880ms);
    EXPECT_EQ(shared.rank_cpu[rank].compute, 300ms);
    EXPECT_NEAR(to_us(shared.rank_cpu[rank].wait_for_core), 590'000, 10'010);
  }
  EXPECT_EQ(play(on_cores(6, 2), build).finish, 300ms);
  EXPECT_EQ(play(on_cores(6, 6), build, {.turn_seed = 1}).finish, 300ms);
}

TEST(SharedCores, AWaitingRankSpinsForItsShareHoweverLong) {
  for (const Time span : {Time{300ms}, Time{100h}}) {
    const auto build = [&](Builder& builder) {
      builder.rank() == 0 ? builder.send_token(1, {builder.compute(span)})
                          : builder.receive_token(0);
    };
    EXPECT_NEAR(to_us(play(on_cores(2, 1), build, {.turn_seed = 1}).finish) / to_us(span), 2, 0.04);
  }
}

TEST(SharedCores, TheSeedAloneDecidesTheOrder) {
  const auto finish = [](std::uint64_t seed) {
    return play_at_once(on_cores(4, 2), {{0, 1, MiB}, {1, 0, MiB}, {2, 1, 8}, {3, 2, MiB}},
                        {.turn_seed = seed})
        .finish;
  };
  std::set<Time> finishes;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    EXPECT_EQ(finish(seed), finish(seed));
    finishes.insert(finish(seed));
  }
  EXPECT_GT(finishes.size(), 1);
}

TEST(SharedCores, HoldOnlyForTheMeasuredNodes) {
  const Platform measured = on_cores(4, 2);
  EXPECT_EQ(parse_platform(format_platform(measured), "p", 4), measured);
  EXPECT_TRUE(scaled(measured, {.ranks = 3}).shares_cores());
  EXPECT_FALSE(scaled(measured, {.ranks = 2}).shares_cores());
  EXPECT_FALSE(scaled(measured, {.ranks = 8}).shares_cores());
}

TEST(Sockets, AnAnswerWaitsBehindAllOfALongMessage) {
  const auto swap = [](Time delay) {
    return play(over_sockets(2),
                [&](Builder& builder) {
                  const Rank peer = 1 - builder.rank();
                  const StepId ready =
                      builder.hold_for(builder.rank() * delay, {builder.compute(1ms)});
                  builder.receive(peer, builder.scratch(1'000'000), {ready});
                  builder.send(peer, builder.scratch(1'000'000), {ready});
                })
        .finish;
  };
  EXPECT_LT(swap(0ms), 110ms);
  EXPECT_GT(swap(1ms), 200ms);
}

TEST(Sockets, AnIdleConnectionLosesItsShareOfALink) {
  // Rank 1 has a wide window, rests, and then meets rank 2's stream at the receiver's link.
  const auto second_message = [](Time rest) {
    const auto build = [&](Builder& builder) {
      if (builder.rank() == 0) {
        builder.receive(1, builder.scratch(MiB));
        builder.receive(1, builder.scratch(MiB));
        builder.receive(2, builder.scratch(8 * MiB));
      } else if (builder.rank() == 1) {
        builder.send(0, builder.scratch(MiB));
        builder.send(0, builder.scratch(MiB), {builder.hold_until(150ms + rest)});
      } else {
        builder.send(0, builder.scratch(8 * MiB), {builder.hold_until(110ms + rest)});
      }
    };
    // Only a faster sender leaves a queue standing there.
    Platform platform = over_sockets(3);
    platform.speeds[2].link.bytes_per_second *= 4;
    const Message second =
        play(platform, build, {.record_messages = true, .packet_budget = 10'000}).messages[1];
    return second.end - second.start;
  };
  EXPECT_GT(second_message(2s), second_message(0s) * 5 / 4);
}

}  // namespace
}  // namespace collbench

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "collectives/base/random.hpp"
#include "collectives/profile/call_logger.hpp"
#include "collectives/profile/merge/ceiling.hpp"
#include "collectives/profile/merge/cells.hpp"
#include "collectives/profile/packed_log.hpp"
#include "collectives/profile/summary.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

TEST(PackedLog, KeepsAnyNumbersAndShrinksLikeCalls) {
  RankLog log{.series = {{.counts = {0, 5 * GiB, 1, 0, 64, 63}}}, .communicators = {{7, 0, 3}, {}}};
  for (int call = 0; call < 1000; ++call) {
    const Time entered = call * 900us - 1ms;
    log.series[0].calls.push_back({entered, entered + 700us, call % 3, 384, 6 * KiB, 20us, call});
  }
  const std::string packed = pack_log(log);
  EXPECT_LT(packed.size(), 14'000);
  const RankLog back = unpack_log(packed);
  EXPECT_EQ(back.communicators, log.communicators);
  EXPECT_EQ(back.series.at(0).counts, log.series[0].counts);
  const auto fields = [](const LoggedCall& call) {
    return std::tuple{call.entered, call.left, call.root,  call.size,
                      call.input,   call.gap,  call.number};
  };
  EXPECT_TRUE(std::ranges::equal(back.series[0].calls, log.series[0].calls, {}, fields, fields));
}

// A program on made-up clocks.
struct Launch {
  std::vector<CallLogger> loggers;
  std::vector<Time> clocks;

  explicit Launch(int ranks, Bytes budget = MiB)
      : loggers(ranks, CallLogger{budget}), clocks(ranks) {}

  void log(const std::vector<Rank>& members, Rank rank, Collective collective, Time left,
           Bytes size, const std::vector<Bytes>& counts = {}) {
    CallLogger& logger = loggers[members[rank]];
    const LoggedCall call{std::exchange(clocks[members[rank]], left), left, 0, size, size};
    if (const auto member = logger.join(members, rank)) {
      logger.add(*member, collective, call, {}, counts);
    } else {
      logger.add_unlisted(call.entered, left);
    }
  }

  // All leave this long after the last has entered.
  void call(const std::vector<Rank>& members, Time takes, Bytes size = 8,
            Collective collective = Collective::allreduce) {
    Time last{};
    for (const Rank member : members) {
      last = std::max(last, clocks[member]);
    }
    for (Rank rank = 0; rank < std::ssize(members); ++rank) {
      const std::vector<Bytes> counts(is_irregular(collective) ? members.size() : 0, size);
      log(members, rank, collective, last + takes, size, counts);
    }
  }

  Time wall() const { return std::ranges::max(clocks); }

  Profile profile(const std::optional<Platform>& platform = {}) {
    const MergedLaunch merged = merge_logs(static_cast<int>(clocks.size()), [&](Rank rank) {
      loggers[rank].log().times.wall = clocks[rank];
      return unpack_log(pack_log(loggers[rank].log()));
    });
    Profile profile = profile_of(merged);
    profile.min_wall = min_wall_time(merged, platform);
    EXPECT_EQ(parse_profile(format_profile(profile), "written"), profile);
    return profile;
  }
};

TEST(Profiling, WaitingForARankThatComputesIsNoGain) {
  Launch launch{2};
  for (int step = 0; step < 10; ++step) {
    launch.clocks[step % 2] += 1s;
    launch.call({0, 1}, 1ms);
  }
  const Profile profile = launch.profile();
  EXPECT_EQ(profile.cells.at(0).time, 5010ms);
  EXPECT_EQ(profile.cells.at(0).waiting, 5s);
  EXPECT_EQ(profile.min_wall, 10s);
  EXPECT_NE(summary_of(profile, false).find("nothing to gain"), std::string::npos);
}

TEST(Profiling, WaitingForARankThatAnEarlierCallHeldIsGain) {
  Launch launch{2};
  launch.log({0, 1}, 0, Collective::bcast, 1ms, 8);
  launch.log({0, 1}, 1, Collective::bcast, 1s, 8);
  launch.call({0, 1}, 0s);
  launch.clocks[0] += 1s;
  EXPECT_EQ(launch.profile().min_wall, 1s);
}

TEST(Profiling, CallsAtOnceAreFoundAndGainOnlyOnce) {
  Launch launch{4};
  for (int step = 0; step < 10; ++step) {
    launch.call({2, 0}, 1s);
    launch.call({3, 1}, 1s);
    launch.clocks[step % 4] += 1s;
    launch.call({0, 1, 2, 3}, 0s, 0, Collective::barrier);
  }
  const Profile profile = launch.profile();
  EXPECT_EQ(profile.min_wall, 10s);
  std::map<std::vector<Rank>, int> sets;
  for (const ProfileCell& cell : profile.cells) {
    sets[profile.members_of(cell)] = cell.concurrent_set;
  }
  EXPECT_EQ(sets.at({2, 0}), sets.at({3, 1}));
  EXPECT_NE(sets.at({2, 0}), sets.at({0, 1, 2, 3}));
}

TEST(Profiling, TheWireIsNoGain) {
  const Platform platform = nominal_platform(2);
  const Time on_wire = 10 * platform[0].wire_time(MiB);
  for (const Collective collective : {Collective::alltoallv, Collective::bcast}) {
    Launch launch{2};
    for (int step = 0; step < 10; ++step) {
      launch.call({0, 1}, 1s, MiB, collective);
    }
    EXPECT_EQ(launch.profile().min_wall, 0s);
    EXPECT_NEAR(to_us(launch.profile(platform).min_wall), to_us(on_wire), 1);
  }
}

// The same program runs again with free collectives, also where only a sample of it was kept.
TEST(Profiling, NoProgramGainsMoreThanItsCeiling) {
  const std::vector<std::vector<Rank>> kinds{{0, 1, 2, 3}, {0, 1}, {3, 2}, {1, 2}, {3, 0, 1}};
  for (int seed = 0; seed < 12; ++seed) {
    const auto run = [&](int slowness) {
      Random random{static_cast<std::uint64_t>(seed)};
      Launch launch{4, 16 * KiB};
      for (int step = 0; step < (seed < 10 ? 30 : 4000); ++step) {
        launch.clocks[random.below(4)] += 1us * random.below(1000);
        const std::vector<Rank>& members = kinds[random.below(kinds.size())];
        launch.call(members, slowness * 1us * random.below(100 + 40 * seed));
      }
      return launch;
    };
    const Time least = run(1).profile().min_wall;
    EXPECT_LE(least, run(0).wall()) << seed;
    EXPECT_GT(least, run(0).wall() / 2) << seed;
  }
}

TEST(Profiling, ALongRunKeepsExactTotalsInBoundedMemory) {
  Launch launch{2, 32 * KiB};
  for (int step = 0; step < 10'000; ++step) {
    launch.clocks[0] += 1ms;
    launch.call({0, 1}, 1ms, 1024 + step % 1000 + step / 1000, Collective::alltoallv);
    launch.call({0, 1}, 2ms);
  }
  EXPECT_LE(launch.loggers[0].sampled_bytes(), 32 * KiB);
  const Profile profile = launch.profile();
  ASSERT_EQ(profile.cells.size(), 2U);
  const ProfileCell& exchange = profile.cells[1];
  EXPECT_EQ(std::tuple(exchange.calls, exchange.time, exchange.waiting, exchange.from),
            std::tuple(10'000, 15s, 5s, 1024));
  EXPECT_TRUE(exchange.counts_change);
  EXPECT_EQ(exchange.samples.at(0).arrivals, (std::vector<Time>{1ms, 0ms}));
  EXPECT_EQ(exchange.samples.at(0).transfers.size(), 4U);
}

TEST(Profiling, CommunicatorsThatOneRankHasNoRoomForAreUnlisted) {
  constexpr int partners = CallLogger::max_communicators + 1;
  Launch launch{partners + 1};
  for (Rank partner = 1; partner <= partners; ++partner) {
    launch.clocks[partner] = launch.clocks[0];
    launch.call({partner, 0}, (partners + 1) * 1ms);
  }
  const Profile profile = launch.profile();
  EXPECT_EQ(profile.cells.size(), CallLogger::max_communicators);
  EXPECT_EQ(profile.unlisted, 2ms);
}

TEST(Merging, FetchesAgainTheLogsThatItHasNoRoomFor) {
  Launch launch{3};
  launch.call({0, 1, 2}, 1ms);
  std::vector<std::pair<Rank, bool>> asked;
  const MergedLaunch merged = merge_packed_logs(3, 1, [&](Rank rank, bool will_ask_again) {
    asked.emplace_back(rank, will_ask_again);
    return pack_log(launch.loggers[rank].log());
  });
  EXPECT_EQ(asked, (decltype(asked){{0, false}, {1, true}, {2, true}, {1, false}, {2, false}}));
  EXPECT_EQ(merged.series.begin()->second.time, 3ms);
}

}  // namespace
}  // namespace collbench

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "collectives/algorithms/alltoallv/timetable.hpp"
#include "collectives/algorithms/registry.hpp"
#include "collectives/base/random.hpp"
#include "collectives/model/bounds.hpp"
#include "collectives/model/predictor/predictor.hpp"
#include "collectives/schedule/checker/checker.hpp"

namespace collbench {
namespace {

std::vector<Algorithm> paced_algorithms() {
  std::vector<Algorithm> paced = algorithm_table(Collective::alltoallv).algorithms;
  std::erase_if(paced, [](const Algorithm& one) { return one.kind != VariantKind::speed_aware; });
  return paced;
}

using namespace std::chrono_literals;

Traffic random_traffic(int ranks, Random& random, bool symmetric = false) {
  const double density = 0.1 + random.fraction();
  std::vector<Transfer> cells;
  for (Rank from = 0; from < ranks; ++from) {
    for (Rank to = symmetric ? from : 0; to < ranks; ++to) {
      const Bytes size = random.fraction() < density ? random.below(KiB << random.below(9)) : 0;
      cells.push_back({from, to, size});
      cells.push_back({to, from, symmetric ? size : 0});
    }
  }
  return {ranks, cells};
}

Platform random_platform(int ranks, Random& random) {
  Platform platform = nominal_platform(ranks);
  const int per_node = 1 + random.below(3);
  for (Rank rank = 0; rank < ranks; ++rank) {
    platform.speeds[rank].node = rank / per_node;
    platform.speeds[rank].link =
        rank % per_node == 0 ? Rate::of_mbit(50 << random.below(4)) : platform[rank - 1].link;
  }
  return platform;
}

Problem exchange_of(Traffic traffic) {
  return {.collective = Collective::alltoallv,
          .ranks = traffic.ranks(),
          .traffic = std::make_shared<Traffic>(std::move(traffic))};
}

Plan plan_of(const std::string& name, const Problem& problem, const Platform& platform,
             const std::vector<std::string>& settings = {}) {
  const Algorithm& algorithm = find_algorithm(Collective::alltoallv, name);
  return algorithm.planner(
      {problem, platform, parse_parameters(name, algorithm.defaults, settings)});
}

std::vector<Step> steps_of(const Plan& plan, const Problem& problem, Rank rank, Action action) {
  std::vector<Step> steps = schedule_of(plan, problem, rank).steps;
  std::erase_if(steps, [&](const Step& step) { return step.action != action; });
  return steps;
}

Problem all_to_rank_0(int ranks, Bytes size) {
  std::vector<Transfer> cells;
  for (Rank from = 1; from < ranks; ++from) {
    cells.push_back({from, 0, size});
  }
  return exchange_of({ranks, cells});
}

TEST(Timetable, OverbooksNoPortAndStaysWithinTwiceTheBound) {
  // Times are rounded up to a nanosecond for each fragment.
  constexpr Time rounding = 1us;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Random random{seed};
    const int ranks = 2 + random.below(23);
    const Traffic traffic = random_traffic(ranks, random);
    const Platform platform =
        seed % 2 == 0 ? nominal_platform(ranks) : random_platform(ranks, random);
    const Timetable table = make_timetable(traffic, Topology{platform}, 16 * KiB);

    // Plays the timetable: a port works through what it is given, in order.
    std::map<std::pair<int, bool>, Time> free_at;
    std::map<std::pair<int, bool>, Bytes> carried;
    Time bound{};
    for (const Fragment& fragment : table.fragments) {
      const Time start = fragment.round * table.round_length;
      const Bytes before_last_piece = (fragment.size - 1) / fragment.piece * fragment.piece;
      for (const Rank end : {fragment.from, fragment.to}) {
        const Rate rate = platform[end].link;
        const std::pair port{platform[end].node, end == fragment.to};
        const Time begin = std::max(free_at[port], start);
        ASSERT_LE(begin + rate.time_for(before_last_piece), start + table.round_length + rounding);
        free_at[port] = begin + rate.time_for(fragment.size);
        ASSERT_LE(free_at[port], table.makespan + rounding);
        bound = std::max(bound, rate.time_for(carried[port] += fragment.size));
      }
    }
    EXPECT_EQ(table.bound, bound);
    EXPECT_GE(table.makespan, bound);
    EXPECT_LE(table.makespan, 2 * bound);
  }
}

TEST(Timetable, AFastPortServesSeveralSlowOnesAtOnce) {
  const Platform platform = with_speeds(nominal_platform(5), {1, 0.25, 0.25, 0.25, 0.25});
  const Timetable table =
      make_timetable(*all_to_rank_0(5, MiB).traffic, Topology{platform}, 16 * KiB);
  EXPECT_EQ(table.rounds(), 64);
}

TEST(Timetable, OverlapsWhatPhasesWouldSeparate) {
  const Traffic traffic{5, {{0, 2, 2 * MiB}, {1, 3, MiB}, {1, 4, MiB}}};
  EXPECT_EQ(make_timetable(traffic, Topology{nominal_platform(5)}, MiB).rounds(), 2);
}

TEST(Timetable, HugeBlocksLengthenTheRoundsInsteadOfAddingMore) {
  const Problem problem = all_to_rank_0(4, 100 * GiB);
  EXPECT_LE(make_timetable(*problem.traffic, Topology{nominal_platform(4)}, KiB).rounds(), 2049);
}

TEST(Paced, EveryVariantIsRightOnUnevenPlatforms) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random{seed};
    const int ranks = 1 + random.below(12);
    const bool in_place = seed % 4 == 0;
    Problem problem = exchange_of(random_traffic(ranks, random, in_place));
    problem.in_place = in_place;
    const Platform platform = random_platform(ranks, random);
    const auto check = [&](const std::string& name, const std::vector<std::string>& settings) {
      const Plan plan = plan_of(name, problem, platform, settings);
      EXPECT_EQ(find_fault(problem, schedules_of(plan, problem)), std::nullopt)
          << name << ", seed " << seed;
    };
    for (const Algorithm& algorithm : paced_algorithms()) {
      check(algorithm.name, {});
    }
    for (const char* setting : {"queue=0", "queue=1", "segment=0", "segment=5000"}) {
      check("delay", {setting});
      check("receiver-driven", {setting});
    }
  }
}

TEST(Delay, TheControlMakesTheSameSendsInTheSameOrderAndNeverWaits) {
  Random random{7};
  const Problem problem = exchange_of(random_traffic(9, random));
  const Platform platform = random_platform(9, random);
  const Plan on = plan_of("delay", problem, platform);
  const Plan off = plan_of("delay-off", problem, platform);
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    std::vector<Step> paced = steps_of(on, problem, rank, Action::send);
    std::erase_if(paced, [](const Step& step) { return step.source.size == 0; });
    EXPECT_TRUE(std::ranges::equal(paced, steps_of(off, problem, rank, Action::send), {},
                                   &Step::source, &Step::source));
    for (const Step& step : schedule_of(off, problem, rank).steps) {
      EXPECT_TRUE(step.after.empty());
      EXPECT_EQ(step.delay, 0ns);
    }
  }
}

TEST(Delay, LeavesSmallMessagesToTheQueue) {
  const Problem problem = all_to_rank_0(16, 512);
  const Plan plan = plan_of("delay", problem, nominal_platform(16));
  for (Rank rank = 1; rank < problem.ranks; ++rank) {
    EXPECT_EQ(schedule_of(plan, problem, rank).steps.size(), 1);
  }
}

// Whatever the order of arrival. The link carries another 10,000 bytes in a round trip.
TEST(Delay, AReceiverNeverInvitesMoreThanItsQueueHolds) {
  const Problem problem = all_to_rank_0(9, 100'000);
  for (const char* name : {"delay", "receiver-driven"}) {
    const Plan plan = plan_of(name, problem, nominal_platform(9), {"queue=30K", "segment=8K"});
    const std::vector<Step> steps = schedule_of(plan, problem, 0).steps;
    std::vector<bool> arrived(steps.size());
    Random random{1};
    for (std::vector<std::size_t> invited{0}; !invited.empty();) {
      invited.clear();
      Bytes on_their_way = 0;
      for (std::size_t i = 0; i < steps.size(); ++i) {
        if (steps[i].action == Action::receive && !arrived[i] &&
            std::ranges::all_of(steps[i].after, [&](StepId step) { return arrived[step]; })) {
          invited.push_back(i);
          on_their_way += steps[i].target.size;
        }
      }
      ASSERT_LE(on_their_way, 30 * KiB + 10'000) << name;
      if (!invited.empty()) {
        arrived[invited[random.below(invited.size())]] = true;
      }
    }
  }
}

// Every rank sends to every other, so each direction of an uplink carries pieces of eight ranks.
TEST(ReceiverDriven, TheRanksOfARackShareItsUplinksQueueInBothDirections) {
  Platform platform = nominal_platform(16);
  platform.port_queue = 128 * KiB;
  platform.racks.assign(2, {Rate::of_mbit(50)});
  for (Rank rank = 0; rank < 16; ++rank) {
    platform.speeds[rank].link = Rate::of_mbit(100);
    platform.speeds[rank].rack = rank / 8;
  }
  const Problem problem{.collective = Collective::alltoall, .ranks = 16, .bytes = 100'000};
  const Algorithm& algorithm = find_algorithm(problem.collective, "receiver-driven");
  const Plan plan = algorithm.planner({problem, platform, algorithm.defaults});
  const std::vector<Step> steps = schedule_of(plan, problem, 3).steps;
  const auto size_of = [](const Step& step) { return step.source.size + step.target.size; };
  for (const Action action : {Action::send, Action::receive}) {
    const auto is_piece = [&](const Step& step) {
      return step.action == action && size_of(step) > 0;
    };
    Bytes before_any_arrives = 0;
    for (const Step& step : steps) {
      const auto is_earlier_piece = [&](StepId other) { return is_piece(steps[other]); };
      if (is_piece(step) && std::ranges::none_of(step.after, is_earlier_piece)) {
        before_any_arrives += size_of(step);
      }
      EXPECT_TRUE(!is_piece(step) || action == Action::receive || step.synchronous);
    }
    EXPECT_GT(8 * before_any_arrives, *platform.port_queue / 2);
    EXPECT_LE(8 * before_any_arrives, *platform.port_queue);
  }
}

TEST(PacedRotated, EvenBlocksReachTheBoundThroughShortQueuesWithoutTokens) {
  const Problem problem{.collective = Collective::alltoall, .ranks = 12, .bytes = 150'000};
  const Algorithm& algorithm = find_algorithm(problem.collective, "paced-rotated");
  for (const int racks : {0, 3}) {
    Platform platform = nominal_platform(problem.ranks);
    platform.port_queue = 64 * KiB;
    platform.racks.assign(racks, {Rate::of_mbit(70)});
    for (Rank rank = 0; rank < problem.ranks; ++rank) {
      platform.speeds[rank].link = Rate::of_mbit(rank % 4 == 0 ? 60 : 300);
      platform.speeds[rank].rack = racks == 0 ? no_rack : rank % racks;
    }
    const Plan plan = algorithm.planner({problem, platform, algorithm.defaults});
    const Prediction prediction = predict(schedules_of(plan, problem), platform);
    EXPECT_FALSE(prediction.overflows_a_queue) << racks;
    EXPECT_LT(prediction.finish, lower_bound(problem, platform) * 105 / 100) << racks;
    for (const Step& send : steps_of(plan, problem, 1, Action::send)) {
      EXPECT_GT(send.source.size, 0);
    }
  }
}

TEST(Delay, SendsNoTokensToASenderThatItsOwnLinkHoldsBack) {
  const Problem problem = all_to_rank_0(2, MiB);
  const auto tokens = [&](const std::vector<double>& speeds) {
    const Plan plan = plan_of("delay", problem, with_speeds(nominal_platform(2), speeds));
    return steps_of(plan, problem, 0, Action::send).size();
  };
  EXPECT_EQ(tokens({1, 1}), 0);
  EXPECT_EQ(tokens({0.25, 1}), 64 - 3);
}

TEST(Rivals, FixedGapSpacesItsSendsEvenly) {
  const Problem problem = exchange_of({4, {{0, 1, 10}, {0, 2, 10}, {0, 3, 10}}});
  const Plan plan = plan_of("fixed-gap", problem, nominal_platform(4), {"gap=250"});
  const std::vector<Step> holds = steps_of(plan, problem, 0, Action::hold_until);
  EXPECT_TRUE(std::ranges::equal(holds, std::vector<Time>{250us, 500us}, {}, &Step::delay));
}

TEST(Rivals, PhasesLetOneSenderAtATimeReachAReceiver) {
  EXPECT_EQ(plan_of("phases", all_to_rank_0(70, KiB), nominal_platform(70)).detail, "phases=69");
}

}  // namespace
}  // namespace collbench

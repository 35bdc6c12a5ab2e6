// When plans are made, kept and dropped.
#include "collectives/api/tests/every_variant.hpp"
#include "collectives/engine/counts/backoff.hpp"
#include "collectives/engine/plans/admission.hpp"

namespace collbench {
namespace {

class Plans : public LibraryTest {
 protected:
  Plans() { force_schedules(); }

  void call(Collective collective, int count) const { expect_plain_call(collective, comm, count); }
  Statistics so_far() const { return statistics(comm); }

  OwnedComm owned = copy_of(world);
  MPI_Comm comm = owned.get();
};

TEST_F(Plans, RepeatedCallsShareOne) {
  for (int repeat = 0; repeat < 30; ++repeat) {
    for (const Collective collective : library_collectives()) {
      call(collective, 1 + repeat % 3);
    }
  }
  EXPECT_EQ(so_far().plans_made, 3 * 14);
  EXPECT_EQ(so_far().handled, 30 * 14);
}

TEST_F(Plans, CallsThatNeverRepeatSoonGetNone) {
  for (const Collective collective : library_collectives()) {
    if (has_traffic(collective)) {
      continue;
    }
    const std::int64_t before = so_far().plans_made;
    for (int count = 512; count < 712; ++count) {
      call(collective, count);
    }
    EXPECT_LE(so_far().plans_made - before, 64);
  }
}

TEST_F(Plans, CountsThatNeverRepeatAreGatheredOnlyAFewTimes) {
  reconfigure(comm, {.force = "gatherv=binomial,scatterv=binomial,alltoallv=delay"});
  for (const auto collective : {Collective::gatherv, Collective::scatterv, Collective::alltoallv}) {
    const std::int64_t before = so_far().plans_made;
    for (int count = 512; count < 712; ++count) {
      call(collective, count);
    }
    EXPECT_EQ(so_far().plans_made - before, 8);
  }
}

TEST_F(Plans, ALocalVariantServesCountsThatNeverRepeat) {
  reconfigure(comm, {.force = "gatherv=linear,scatterv=linear,alltoallv=receiver-driven:queue=1K,"
                              "alltoallw=receiver-driven"});
  using enum Collective;
  for (const Collective collective : {gatherv, scatterv, alltoallv, alltoallw}) {
    for (int count = 512; count < 542; ++count) {
      call(collective, count);
    }
  }
  EXPECT_EQ(so_far().handled, 4 * 30);
  EXPECT_EQ(so_far().cached_plans, 0);
}

// Had they compared counts, the last rank could not end its call before the first began.
TEST_F(Plans, ALocalVariantWaitsForNoRankThatItHasNothingToDoWith) {
  call(Collective::alltoallv, 1);
  const Ints zeros(ranks);
  Ints in(1);
  Ints out(1);
  if (rank == 0) {
    MPI_Recv(nullptr, 0, MPI_INT, ranks - 1, 0, comm, MPI_STATUS_IGNORE);
  }
  alltoallv(in.data(), zeros.data(), zeros.data(), MPI_INT, out.data(), zeros.data(), zeros.data(),
            MPI_INT, comm);
  if (rank == ranks - 1) {
    MPI_Send(nullptr, 0, MPI_INT, 0, 0, comm);
  }
  EXPECT_EQ(so_far().handled, 2);
}

TEST_F(Plans, ManyShortCallsStopComparingCounts) {
  for (int repeat = 0; repeat < Backoff::max_tries + 10; ++repeat) {
    call(Collective::gatherv, 1);
  }
  EXPECT_EQ(so_far().handled, Backoff::max_tries);
  EXPECT_EQ(so_far().passed_on, 10);
}

TEST_F(Plans, ACallThatSettlesGetsOneAgain) {
  reconfigure(comm, {.force = "bcast=binomial,alltoallv=delay"});
  for (const Collective collective : {Collective::bcast, Collective::alltoallv}) {
    for (int count = 1; count < 200; ++count) {
      call(collective, std::min(count, 80));
    }
    const std::int64_t before = so_far().handled;
    call(collective, 80);
    EXPECT_EQ(so_far().handled, before + 1);
  }
}

TEST_F(Plans, APatternThatChangesOnTwoRanksOnlyIsNoticedByAll) {
  reconfigure(comm, {.force = "alltoallv=phases"});
  const Ints in(10, rank);
  const Ints zeros(ranks);
  for (const int count : {2, 5, 2, 5}) {
    Ints sent(ranks);
    Ints received(ranks);
    sent[0] = rank == 1 ? count : 0;
    received[1] = rank == 0 ? count : 0;
    Ints out(10);
    alltoallv(in.data(), sent.data(), zeros.data(), MPI_INT, out.data(), received.data(),
              zeros.data(), MPI_INT, comm);
    EXPECT_EQ(std::accumulate(out.begin(), out.end(), 0), received[1]);
  }
  EXPECT_EQ(so_far().plans_made, 2);
}

// The totals are the same, and so is every argument but the lists.
TEST_F(Plans, SharesAndDisplacementsThatChangeAreNoticed) {
  for (const int longer : {0, 1, 0, 1}) {
    for (const int shift : {0, 1}) {
      Ints counts(ranks, 1);
      counts[longer] = 2;
      Ints starts(ranks);
      std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), shift);
      Ints wanted(ranks + 2, untouched);
      Ints out = wanted;
      for (Rank peer = 0; peer < ranks; ++peer) {
        std::fill_n(wanted.begin() + starts[peer], counts[peer], peer);
      }
      std::fill_n(out.begin() + starts[rank], counts[rank], rank);
      allgatherv(MPI_IN_PLACE, 0, MPI_INT, out.data(), counts.data(), starts.data(), MPI_INT, comm);
      EXPECT_EQ(out, wanted);
    }
  }
  EXPECT_EQ(so_far().plans_made, 2);
}

// The root's plan has the most steps, yet all ranks must drop the same plans.
TEST_F(Plans, AllRanksCountTheSameBytesForOne) {
  reconfigure(comm, {.force = "reduce=chain:segment=1"});
  const std::vector<char> input(256);
  std::vector<char> output(256);
  reduce(input.data(), output.data(), 256, MPI_BYTE, MPI_BOR, 0, comm);
  Statistics first = so_far();
  MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, world);
  EXPECT_EQ(so_far().cached_bytes, first.cached_bytes);
  EXPECT_GE(first.cached_bytes, 256 * Bytes{sizeof(Step)});
}

TEST_F(Plans, AFullCacheDropsThoseUsedLongestAgo) {
  PlanCache cache;
  const auto add = [&](Bytes size, int quarters, std::int64_t last_used) {
    cache.insert(
        std::make_unique<ReadyPlan>(ReadyPlan{.key = {.bytes = size},
                                              .footprint = quarters * PlanCache::max_bytes / 4,
                                              .last_used = last_used}));
  };
  add(1, 1, 3);
  add(2, 1, 1);
  add(3, 1, 2);
  add(4, 3, 4);
  EXPECT_EQ(cache.size(), 2U);
  EXPECT_EQ(cache.bytes(), PlanCache::max_bytes);
  EXPECT_NE(cache.find({.bytes = 1}), nullptr);
}

TEST_F(Plans, PlansAreKeptHoweverMuchScratchTheirCallsNeed) {
  reconfigure(comm, {.force = "allreduce=reduce-bcast"});
  if (ranks > 2) {
    GTEST_SKIP() << "two ranks show it at less cost";
  }
  std::vector<char> data(PlanCache::max_bytes + 2);
  for (int call = 0; call < 3; ++call) {
    allreduce(MPI_IN_PLACE, data.data(), PlanCache::max_bytes + 1 + call % 2, MPI_BYTE, MPI_BOR,
              comm);
  }
  EXPECT_EQ(so_far().plans_made, 2);
}

TEST_F(Plans, APlannedCallFollowsReconfigurationAndOutlivesItsCommunicator) {
  std::optional<OwnedComm> own = copy_of(world);
  Ints in(ranks);
  Ints out(ranks);
  PlannedCall planned = PlannedCall::alltoallv(
      in.data(), Ints(ranks, 1).data(), counting(ranks).data(), MPI_INT, out.data(),
      Ints(ranks, 1).data(), counting(ranks).data(), MPI_INT, own->get());
  int round = 0;
  for (const std::string name : {"pairwise", "delay", "native"}) {
    for (int repeat = 0; repeat < 3; ++repeat) {
      if (round > 0 && repeat == 0) {
        reconfigure(own->get(), {.force = "alltoallv=" + name});
      }
      std::ranges::fill(in, rank + ++round);
      EXPECT_EQ(planned.run(), MPI_SUCCESS);
      EXPECT_EQ(out, counting(ranks, round));
      EXPECT_EQ(planned.variant(), name);
    }
  }
  EXPECT_EQ(statistics(own->get()).plans_made, 2);
  own.reset();
  EXPECT_EQ(planned.run(), MPI_ERR_COMM);
}

TEST_F(Plans, OptionsThatDifferAreRefusedByAll) {
  EXPECT_FALSE(reconfigure(comm, {.force = rank == 1 ? "bcast=chain" : "bcast=binomial"}));
  call(Collective::bcast, 10);
  EXPECT_EQ(so_far().passed_on, 1);
}

TEST_F(Plans, ACollectiveThatIsOnlyBenchmarkedCannotBeForced) {
  EXPECT_FALSE(reconfigure(comm, {.force = "scan=native"}));
}

class Lab : public LibraryTest {
 protected:
  void expect_adaptation_after(const char* command, const std::string& forced = "") {
    const OwnedComm comm = copy_of(world);
    EXPECT_TRUE(
        reconfigure(comm.get(), {.tuning_file = speeds_file(), .force = forced, .adapt = true}));
    const auto adaptations_after_call = [&] {
      expect_plain_call(Collective::allreduce, comm.get(), 32 * KiB);
      const std::int64_t mine = statistics(comm.get()).adaptations;
      std::int64_t extremes[] = {mine, -mine};
      MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT64_T, MPI_MAX, world);
      EXPECT_EQ(extremes[0], -extremes[1]);
      return extremes[0];
    };
    std::int64_t before = 0;
    for (int call = 0; call < 6; ++call) {
      before = adaptations_after_call();
    }
    EXPECT_TRUE(rank != 0 || std::system(command) == 0);
    int calls = 0;
    while (adaptations_after_call() == before && calls < 200) {
      ++calls;
    }
    EXPECT_LT(calls, 200);
    const std::int64_t plans = statistics(comm.get()).plans_made;
    adaptations_after_call();
    EXPECT_EQ(statistics(comm.get()).plans_made, plans + 1);
  }
};

TEST_F(Lab, AllRanksAdaptAtTheSameCall) {
  if (std::getenv("COLLBENCH_SET_LINK_RATE") == nullptr) {
    GTEST_SKIP() << "needs `collbench lab`, with links of 200 Mbit/s or more";
  }
  expect_adaptation_after("\"$COLLBENCH_SET_LINK_RATE\" 1 10");
}

class RackLab : public Lab {};

// Every node still sends at its full rate within its rack, so only the uplink can take the blame.
TEST_F(RackLab, AllRanksAdaptToASlowerUplink) {
  if (std::getenv("COLLBENCH_SET_UPLINK_RATE") == nullptr) {
    GTEST_SKIP() << "needs `collbench lab`, with racks of two nodes or more";
  }
  expect_adaptation_after("\"$COLLBENCH_SET_UPLINK_RATE\" 1 5", "allreduce=pipeline");
}

TEST(PlanCache, DropsThePlanUsedLongestAgo) {
  PlanCache cache;
  for (std::int64_t i = 0; i <= std::int64_t{PlanCache::max_plans}; ++i) {
    const std::int64_t last_used = i == 0 ? 5000 : i;
    cache.insert(
        std::make_unique<ReadyPlan>(ReadyPlan{.key = {.bytes = i}, .last_used = last_used}));
  }
  EXPECT_EQ(cache.size(), PlanCache::max_plans);
  EXPECT_NE(cache.find({.bytes = 0}), nullptr);
  EXPECT_EQ(cache.find({.bytes = 1}), nullptr);
}

TEST(Admission, ItsFirstAnswerForAReductionIsFinal) {
  Admission admission;
  std::vector<bool> first;
  for (int call = 0; call < 300; ++call) {
    const bool admitted = admission.admits({Collective::allreduce, 0, 4096 + call % 100}, call);
    first.push_back(admitted);
    EXPECT_EQ(admitted, first[call % 100]);
  }
  EXPECT_TRUE(first.front());
  EXPECT_FALSE(first.back());
}

TEST(Admission, SizesThatComeTwiceCostFewPlans) {
  Admission admission;
  int plans = 0;
  for (int call = 0; call < 20'000; ++call) {
    plans += admission.admits({.bytes = call / 2}, call) ? 1 : 0;
  }
  EXPECT_LT(plans, 20'000 / 40);
}

TEST(Backoff, StopsComparingCountsThatNeverMatch) {
  Backoff backoff;
  int compared = 0;
  for (int call = 0; call < 20'000; ++call) {
    if (!backoff.skips_this_call()) {
      ++compared;
      backoff.record(0);
    }
  }
  EXPECT_LT(compared, 20'000 / 100);
}

TEST(Backoff, ALongCallPaysForTheShortOnesAroundIt) {
  Backoff backoff;
  for (int call = 0; call < 2000; ++call) {
    ASSERT_FALSE(backoff.skips_this_call());
    backoff.record(call % 100 == 0 ? 100 : 0);
  }
}

// The first call at which the monitor reports a change, or 0.
int first_change(const std::function<int(int)>& microseconds_of_call) {
  CallTimeMonitor monitor{from_us(10)};
  for (int call = 1; call < 200; ++call) {
    if (monitor.is_due() && monitor.has_changed_after(from_us(microseconds_of_call(call)))) {
      return call;
    }
  }
  return 0;
}

TEST(CallTimeMonitor, NoticesALastingChangeSoonButNoStall) {
  EXPECT_NEAR(first_change([](int call) { return call < 50 ? 1000 : 1500; }), 54, 2);
  EXPECT_NEAR(first_change([](int call) { return call < 50 ? 1500 : 1000; }), 54, 2);
  EXPECT_EQ(first_change([](int call) { return call % 7 < 2 ? 9000 : 1000 + call; }), 0);
}

}  // namespace
}  // namespace collbench

// Ways in which a benchmark's figures mislead, each planted and then looked for.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>

#include "collectives/runtime/native/native.hpp"
#include "harness/results/row.hpp"
#include "harness/timing/cell_sampler.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

// What a planted variant does in place of the library's call.
using Behaviour = std::function<void(Runnable& library, const Call& call)>;

class Planted final : public Runnable {
 public:
  Planted(std::unique_ptr<Runnable> library, Behaviour behaviour)
      : library_{std::move(library)}, behaviour_{std::move(behaviour)} {}
  void run(const Call& call) override { behaviour_(*library_, call); }

 private:
  std::unique_ptr<Runnable> library_;
  Behaviour behaviour_;
};

Variant planted(const Behaviour& behaviour) {
  return {.make = [=](const Problem& problem, const RunContext& context, const Parameters&) {
    return Prepared{
        std::make_unique<Planted>(make_native(problem, context.communicator), behaviour)};
  }};
}

Variant honest() {
  return planted([](Runnable& library, const Call& call) { library.run(call); });
}

std::int64_t times_preempted() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nivcsw;
}

class Numbers : public testing::Test {
 protected:
  std::vector<Row> measure(Collective collective, const std::vector<Variant>& variants) {
    spec.problem_at = [&](Rank root) {
      return Problem{.collective = collective, .ranks = world.size(), .root = root, .bytes = size};
    };
    SyncedClock clock{world, local_clock};
    Sampler sampler{world, clock, Start::clock};
    measurements = sample_cell(spec, variants, {world, platform}, reduction, sampler).measurements;
    clock_error = clock.error();
    return summarise(std::vector<CaseKey>(variants.size()), measurements);
  }

  bool is_last() const { return world.rank() == world.size() - 1; }

  static constexpr Bytes size = 64;
  Communicator world = Communicator::duplicate(MPI_COMM_WORLD);
  Platform platform = nominal_platform(world.size());
  Reduction reduction{"char", "sum"};
  CellSpec spec{.stopping = {.samples = 24}};
  std::function<Time()> local_clock = now;
  std::vector<Measurement> measurements;
  Time clock_error{};
};

TEST_F(Numbers, OneHeldRankSetsTheHeadlineButNotTheMean) {
  const Row row = measure(Collective::gather, {planted([&](Runnable& library, const Call& call) {
                            library.run(call);
                            spin_until(now() + (world.is_first() ? 2ms : 0ms));
                          })})[0];
  EXPECT_GE(*row.min_us, 2000);
  EXPECT_GE(*row.rank_mean_us, 2000.0 / world.size());
  EXPECT_LT(*row.rank_mean_us, 1.5 * *row.median_us / world.size());
}

TEST_F(Numbers, ASampleOfCallsBackToBackHoldsThemAll) {
  spec.calls_back_to_back = 5;
  const Row row = measure(Collective::reduce, {planted([](Runnable& library, const Call& call) {
                            library.run(call);
                            spin_until(now() + 100us);
                          })})[0];
  ASSERT_TRUE(measurements[0].is_ok()) << measurements[0].reason;
  EXPECT_GE(*row.min_us, 500);
}

TEST_F(Numbers, ARankThatIsLateInsideMpiAnswersTheOthers) {
  if (world.size() < 2) {
    GTEST_SKIP() << "needs two ranks";
  }
  const Rank late = world.size() - 1;
  MPI_Request receive = MPI_REQUEST_NULL;
  if (is_last()) {
    MPI_Irecv(nullptr, 0, MPI_BYTE, 0, 0, world.handle(), &receive);
  }
  Time answered{};
  Time arrived{};
  Planted handshake{make_native({.collective = Collective::barrier, .ranks = world.size()}, world),
                    [&](Runnable& /*library*/, const Call& /*call*/) {
                      arrived = now();
                      if (world.is_first()) {
                        MPI_Ssend(nullptr, 0, MPI_BYTE, late, 0, world.handle());
                      }
                      answered = now();
                    }};
  std::vector<Time> delays(world.size());
  delays[late] = 200ms;
  SyncedClock clock{world};
  Sampler{world, clock, Start::clock}.take(handshake, {}, delays, /*gap=*/1ms);
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
  // All ranks are on one machine, and so read one clock.
  const Time last_arrival = world.broadcast(arrived, late);
  EXPECT_LT(world.broadcast(answered), last_arrival);
}

TEST_F(Numbers, AClockThatIsOffAndDriftsLeavesNoTrace) {
  const Time origin = now();
  // Ten times a bad quartz's 50 ppm, so that a short test shows what a long run would.
  const auto skewed = [&] { return now() + 5s + (now() - origin) / 2000; };
  if (is_last() && !world.is_first()) {
    local_clock = skewed;
  }
  SyncedClock clock{world, local_clock};
  std::vector<double> excess_us;
  for (int i = 0; i < 40; ++i) {
    clock.refresh();
    sleep_for(10ms);
    // All ranks are on one machine, so its own clock is the truth.
    const Time before = now();
    const Time shared = clock.now();
    excess_us.push_back(to_us(std::max(before - shared, shared - now()) - 4 * clock.error()));
  }
  // Uncorrected, the drift alone would come to 100 us and more.
  EXPECT_LT(median({excess_us.begin() + 20, excess_us.end()}), 2);

  const Row row = measure(Collective::bcast, {honest()})[0];
  EXPECT_GT(*row.min_us, 0);
  EXPECT_LT(*row.median_us, 1e5);
  EXPECT_EQ(clock_error > 0s, world.size() > 1);
}

TEST_F(Numbers, TheFirstThreeCallsAreInNoSample) {
  int calls = 0;
  Time slow_until{};
  measure(Collective::bcast, {planted([&](Runnable& library, const Call& call) {
            if (++calls <= 3) {
              slow_until = spin_until(now() + 20ms);
            }
            library.run(call);
          })});
  EXPECT_EQ(measurements[0].all_us().size(), 24U);
  EXPECT_GT(measurements[0].rounds[0][0].start, slow_until);
}

TEST_F(Numbers, FreshBuffersNeverRepeatAndReusedOnesDo) {
  spec.stopping.samples = 96;
  for (const bool fresh : {true, false}) {
    spec.fresh_buffers = fresh;
    std::vector<std::uint64_t> seen;
    measure(Collective::gather, {planted([&](Runnable& library, const Call& call) {
              seen.push_back(*static_cast<const std::uint64_t*>(call.input));
              library.run(call);
            })});
    std::ranges::sort(seen);
    EXPECT_EQ(std::ranges::adjacent_find(seen) == seen.end(), fresh);
  }
}

TEST_F(Numbers, ShortDelaysAreAchievedAndRecorded) {
  spec.stopping.samples = 48;
  for (const Time delay : {1us, 10us, 100us, 1000us}) {
    spec.arrivals = {std::vector<Time>(world.size())};
    spec.arrivals[0].back() = delay;
    const std::int64_t preempted_before = times_preempted();
    const Row row = measure(Collective::bcast, {honest()})[0];
    EXPECT_EQ(row.arrival_asked_us, to_us(delay));
    EXPECT_GE(row.arrival_achieved_us, to_us(delay));
    EXPECT_GT(row.median_us, row.from_last_us);
    // The promise is for a core per rank, which another program can take away too.
    const bool shared_a_core = world.max(times_preempted() - preempted_before) > 48 / 4;
    if (!is_oversubscribed() && !shared_a_core) {
      EXPECT_NEAR(*row.arrival_achieved_us, to_us(delay), std::max(1.0, to_us(delay) / 20));
    }
  }
}

TEST_F(Numbers, AWrongCallIsNamedAndNeverWins) {
  const Variant flips = planted([&](Runnable& library, const Call& call) {
    library.run(call);
    static_cast<unsigned char*>(call.output)[size - 1] ^= is_last() ? 1 : 0;
  });
  const Variant idles = planted([](Runnable&, const Call&) {});
  const Variant overruns = planted([&](Runnable& library, const Call& call) {
    library.run(call);
    static_cast<char*>(call.output)[size] = 0;
  });
  for (const bool fresh : {true, false}) {
    spec.fresh_buffers = fresh;
    const auto rows = measure(Collective::allreduce, {flips, idles, overruns, honest()});
    const std::string place = "rank " + std::to_string(world.size() - 1) + ", output offset 63:";
    EXPECT_TRUE(rows[0].reason.starts_with(place)) << rows[0].reason;
    for (int i = 0; i < 3; ++i) {
      EXPECT_EQ(rows[i].status, Status::wrong);
      EXPECT_EQ(rows[i].verdict, "");
      EXPECT_FALSE(rows[i].median_us);
    }
    EXPECT_EQ(rows[3].verdict, "winner");
  }
}

TEST_F(Numbers, AFailureOnOneRankFailsThatCaseOnAll) {
  const Variant cannot_plan{
      .make = [&](const Problem& problem, const RunContext& context, auto& unused) {
        return is_last() ? throw std::runtime_error("no room")
                         : honest().make(problem, context, unused);
      }};
  const Variant breaks = planted([&](Runnable& library, const Call& call) {
    library.run(call);
    if (is_last()) {
      throw std::runtime_error("broke");
    }
  });
  const auto rows = measure(Collective::bcast, {cannot_plan, breaks, honest()});
  const std::string last = "rank " + std::to_string(world.size() - 1);
  EXPECT_EQ(rows[0].status, Status::failed);
  EXPECT_EQ(rows[0].reason, last + ": no room");
  EXPECT_EQ(rows[1].status, Status::failed);
  EXPECT_EQ(rows[1].reason, last + ": broke");
  EXPECT_EQ(rows[2].status, Status::ok);
}

TEST_F(Numbers, VariantsTakeTurnsInTheSameShuffledOrderOnAllRanks) {
  std::string calls;
  std::vector<Variant> variants;
  for (const char letter : {'a', 'b', 'c'}) {
    variants.push_back(planted([&, letter](Runnable& library, const Call& call) {
      calls += calls.ends_with(letter) ? "" : std::string(1, letter);
      library.run(call);
    }));
  }
  measure(Collective::bcast, variants);
  EXPECT_EQ(calls, world.broadcast_list(calls));
  EXPECT_NE(calls.find("ab", 3), std::string::npos);
  EXPECT_NE(calls.find("ba"), std::string::npos);
}

}  // namespace
}  // namespace collbench

#include "harness/timing/overlap.hpp"

#include <gtest/gtest.h>

namespace collbench {
namespace {

using namespace std::chrono_literals;

// Notes how it is called, and is done at its second test.
class Noting final : public Runnable {
 public:
  void run(const Call& /*call*/) override { calls += "run "; }
  void start(const Call& /*call*/) override { calls += "start "; }
  bool test() override { return (calls += "test ").ends_with("test test "); }
  void wait() override { calls += "wait"; }

  std::string calls;
};

TEST(Overlap, AComputationTestsOnlyIfAskedAndOnlyUntilTheCallIsDone) {
  for (const auto& [computation, expected] :
       {std::pair{Computation{}, "start wait"},
        {Computation{1ms}, "start wait"},
        {Computation{2ns, 1ns, /*sleeps=*/true}, "start test wait"},
        {Computation{200ms, 1us, /*sleeps=*/true}, "start test test wait"}}) {
    Noting noting;
    OverlappedCall started{noting, computation};
    started.run({});
    EXPECT_EQ(noting.calls, expected);
    EXPECT_GE(started.computed(), computation.length);
  }
}

TEST(Overlap, TheWorstRankCountsButAfterABarrierTheMean) {
  const Communicator world = Communicator::duplicate(MPI_COMM_WORLD);
  SyncedClock clock{world};
  const Sampler by_clock{world, clock, Start::clock};
  const std::vector<Time> exposed{world.is_first() ? 40us : 0us};
  EXPECT_NEAR(overlap_pct(100us, exposed, by_clock), 60, 1e-9);
  EXPECT_EQ(overlap_pct(10us, exposed, by_clock), 0);
  EXPECT_NEAR(overlap_pct(100us, exposed, Sampler{world, clock, Start::barrier}),
              100 - 40.0 / world.size(), 1e-9);

  const std::vector<Sample> pure{{.time = 30ms, .own = 2ms}};
  EXPECT_EQ(computation_for(pure, Start::clock, {}, /*tests=*/true).length, 30ms);
  EXPECT_EQ(computation_for(pure, Start::barrier, {}, /*tests=*/true).length, 2ms);
}

}  // namespace
}  // namespace collbench

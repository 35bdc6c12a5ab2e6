#include <gtest/gtest.h>

#include <cstring>

#include "collectives/runtime/native/native.hpp"
#include "harness/validation/barrier_check.hpp"
#include "harness/validation/workload.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

class Schemes : public testing::Test {
 protected:
  Communicator world = Communicator::duplicate(MPI_COMM_WORLD);
};

// Everybody waits for rank 0, and for nobody else.
class HalfBarrier final : public Runnable {
 public:
  explicit HalfBarrier(const Communicator& ranks) : ranks_{ranks} {}
  void run(const Call& /*call*/) override { ranks_.broadcast(0); }

 private:
  const Communicator& ranks_;
};

TEST_F(Schemes, ABarrierThatWaitsOnlyForSomeIsFoundOut) {
  const auto sound = make_native({Collective::barrier, world.size()}, world);
  EXPECT_EQ(find_early_leaver(*sound, world, 1ms), "");
  // The wait ends with the first early leaver, so only rank 0's turn takes this long.
  HalfBarrier faulty{world};
  const std::string fault = find_early_leaver(faulty, world, 100ms);
  EXPECT_EQ(fault.ends_with("left before rank 1 had entered"), world.size() > 1) << fault;
}

TEST_F(Schemes, ABlockMeantForAnotherRankIsWrong) {
  const Reduction reduction{"char", "sum"};
  for (const Collective collective : {Collective::scatter, Collective::alltoall}) {
    const Problem problem{collective, world.size(), 0, 64};
    Workload workload{problem, world.rank(), reduction};
    workload.refill();
    make_native(problem, world)->run(workload.call());
    EXPECT_EQ(workload.find_fault(), "");
    if (world.is_first() && world.size() > 1) {
      const Call call = workload.call();
      std::memcpy(call.output, static_cast<const char*>(call.input) + 64, 64);
      EXPECT_TRUE(workload.find_fault().starts_with("rank 0, output offset 0:"));
    }
  }
}

}  // namespace
}  // namespace collbench

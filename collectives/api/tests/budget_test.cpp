// Calls go to the MPI library until our work for them is paid for.
#include "collectives/api/tests/every_variant.hpp"
#include "collectives/engine/policy.hpp"
#include "collectives/engine/registry.hpp"

namespace collbench {
namespace {

class Budget : public LibraryTest {
 protected:
  Budget() { EXPECT_TRUE(reconfigure(world, {})); }

  // How many of the calls that `work` makes are handled, on which all ranks must agree.
  std::int64_t handled_in(MPI_Comm comm, const std::function<void()>& work) const {
    const std::int64_t before = statistics(comm).handled;
    work();
    const std::int64_t mine = statistics(comm).handled - before;
    std::int64_t first = mine;
    MPI_Bcast(&first, 1, MPI_INT64_T, 0, world);
    EXPECT_EQ(mine, first);
    return mine;
  }

  std::int64_t handled_of(int calls, Collective collective, MPI_Comm comm, int count) const {
    SampleCall sample{collective, comm, count, 0};
    const std::int64_t handled = handled_in(comm, [&] {
      for (int call = 0; call < calls; ++call) {
        sample.call();
      }
    });
    EXPECT_TRUE(sample.is_right());
    return handled;
  }

  static constexpr int long_count = MiB;
};

TEST_F(Budget, AShortLivedCommunicatorGetsNoPlan) {
  const OwnedComm comm = copy_of(world);
  for (const Collective collective : library_collectives()) {
    EXPECT_EQ(handled_of(50, collective, comm.get(), 1), 0) << name_of(collective);
  }
  EXPECT_EQ(statistics(comm.get()).cached_plans, 0);
}

TEST_F(Budget, ACommunicatorThatIsMuchUsedEarnsOne) {
  const OwnedComm comm = copy_of(world);
  EXPECT_GT(handled_of(50, Collective::bcast, comm.get(), long_count), 0);
  EXPECT_EQ(handled_of(2, Collective::bcast, comm.get(), long_count), 2);
  EXPECT_EQ(statistics(comm.get()).plans_made, 1);
}

TEST_F(Budget, AForcedVariantAndAPlannedCallAreServedAtOnce) {
  force("bcast=binomial,allreduce=auto");
  const OwnedComm comm = copy_of(world);
  EXPECT_EQ(handled_of(1, Collective::bcast, comm.get(), 1), 1);
  EXPECT_EQ(handled_of(1, Collective::allreduce, comm.get(), 1), 0);
  int sum = 1;
  auto planned = PlannedCall::allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm.get());
  EXPECT_EQ(handled_in(comm.get(), [&] { planned.run(); }), 1);
  EXPECT_EQ(sum, ranks);
}

TEST_F(Budget, ALongCallThatOneRankWouldPackIsPassedOnByAll) {
  const OwnedType spaced = resized(MPI_INT, 2 * sizeof(int));
  const bool has_gaps = rank == 1;
  Ints data(2 * long_count, rank);
  const auto call = [&] {
    bcast(data.data(), long_count, has_gaps ? spaced.get() : MPI_INT, 0, world);
  };
  EXPECT_EQ(handled_in(world, call), 0);
  EXPECT_EQ(std::ranges::count(data, 0), rank == 0 ? 2 * long_count : long_count);
  EXPECT_EQ(handled_of(2, Collective::bcast, world, long_count), 2);
  EXPECT_EQ(handled_in(world, call), 0);
}

TEST_F(Budget, ALongGatherInPlaceIsPassedOn) {
  Ints data(rank == 0 ? ranks * long_count : long_count, rank);
  const auto call = [&] {
    gather(rank == 0 ? MPI_IN_PLACE : data.data(), long_count, MPI_INT, data.data(), long_count,
           MPI_INT, 0, world);
  };
  EXPECT_EQ(handled_in(world, call), 0);
  EXPECT_EQ(data.back(), rank == 0 ? ranks - 1 : rank);
}

TEST_F(Budget, ANewTypeAtEachCallSoonStopsBeingInspected) {
  constexpr int calls = 4000;
  const auto make_calls = [&] {
    for (int call = 0; call < calls; ++call) {
      int value = rank == 0 ? call : untouched;
      bcast(&value, 1, rank == 1 ? contiguous(1, MPI_INT).get() : MPI_INT, 0, world);
      ASSERT_EQ(value, call);
    }
  };
  EXPECT_LT(handled_in(world, make_calls), calls / 8);
  EXPECT_GT(handled_of(2 * calls, Collective::bcast, world, 1), calls / 2);
}

TEST_F(Budget, AReductionWithTheUsersOperationIsPassedOn) {
  const OwnedOp keep_right = create_op([](void*, void*, int*, MPI_Datatype*) {}, false);
  const OwnedType spaced = resized(MPI_INT, 2 * sizeof(int));
  int last = untouched;
  const auto call = [&] { allreduce(&rank, &last, 1, spaced.get(), keep_right.get(), world); };
  EXPECT_EQ(handled_in(world, call) + handled_in(world, call), 0);
  EXPECT_EQ(last, ranks - 1);
  EXPECT_EQ(handled_of(1, Collective::allreduce, world, 1), 1);
}

class BudgetLab : public Budget {};

TEST_F(BudgetLab, CalibrationAndPricingWaitUntilTheyArePaidFor) {
  CalibrationFund* const fund = existing_engine(world)->policy().calibration_fund();
  if (fund == nullptr) {
    GTEST_SKIP() << "needs several nodes";
  }
  const OwnedComm comm = copy_of(world);
  const auto plans = [&] { return statistics(comm.get()).cached_plans; };
  handled_of(40, Collective::bcast, comm.get(), 1);
  // One rank's time may be that of waiting for the others.
  fund->add(rank == 0 ? std::chrono::hours{1} : Time{});
  handled_of(40, Collective::bcast, comm.get(), 1);
  EXPECT_FALSE(fund->has_platform());
  EXPECT_EQ(plans(), 0);

  fund->add(std::chrono::hours{1});
  EXPECT_EQ(handled_of(50, Collective::bcast, comm.get(), 1), 0);
  EXPECT_TRUE(fund->has_platform());
  // Another communicator takes those speeds, and its long calls pay for the model's choice.
  handled_of(32, Collective::bcast, world, 1);
  EXPECT_GT(handled_of(4, Collective::allreduce, world, 256 * KiB), 0);
}

}  // namespace
}  // namespace collbench

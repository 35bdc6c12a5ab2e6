// Calls stay with the MPI library until our work for them is paid for.
#include "collectives/api/tests/every_variant.hpp"
#include "collectives/engine/payback/set_up_credit.hpp"
#include "collectives/engine/policy.hpp"
#include "collectives/engine/registry.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

void add_first_doubles(void* in, void* in_out, int* count, MPI_Datatype* type) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(*type, &lower, &extent);
  const auto stride = static_cast<int>(extent / sizeof(double));
  for (int i = 0; i < *count * stride; i += stride) {
    static_cast<double*>(in_out)[i] += static_cast<double*>(in)[i];
  }
}

bool passes_on(WaitingCommunicator& waiting, const Arguments& call) {
  return waiting.pass_on_if_waiting(call, [] { return MPI_SUCCESS; }).has_value();
}

// The model chooses, and within one node it takes shared memory.
class Payback : public LibraryTest {
 protected:
  Payback() { force(""); }

  // The same on all ranks, which this checks too.
  template <class Work>
  std::int64_t handled_in(MPI_Comm comm, Work work) const {
    const std::int64_t before = statistics(comm).handled;
    work();
    const std::int64_t handled = statistics(comm).handled - before;
    EXPECT_EQ(Communicator::borrow(world).max(handled), handled);
    return handled;
  }

  // One that has had one call, and found the process's credit spent.
  OwnedComm waiting_copy() const {
    for (int tries = 0; tries < 1000; ++tries) {
      OwnedComm comm = copy_of(world);
      expect_plain_call(Collective::bcast, comm.get(), 1);
      if (statistics(comm.get()).passed_on == 1) {
        return comm;
      }
    }
    throw std::runtime_error{"every communicator was set up at once"};
  }

  // Returns how many calls that took.
  static int pay_for(MPI_Comm comm) {
    std::vector<char> data(MiB);
    int calls = 0;
    for (; statistics(comm).handled == 0 && calls < 1000; ++calls) {
      bcast(data.data(), MiB, MPI_CHAR, 0, comm);
    }
    return calls;
  }

  // Each order of adding them has its own result.
  std::vector<double> uneven_sum(MPI_Comm comm, int count) const {
    std::vector<double> numbers(count, std::array{1e16, 1.0, -1e16, 3.0, 0.5}[rank % 5]);
    allreduce(MPI_IN_PLACE, numbers.data(), count, MPI_DOUBLE, MPI_SUM, comm);
    return numbers;
  }
};

TEST_F(Payback, AProcessSetsUpAFewCommunicatorsAtOnceAndThenStopsAsking) {
  SetUpCredit credit;
  const auto asks = [&](bool is_ready) {
    return credit.grants(world, counting(ranks), is_ready, /*has_threads=*/false);
  };
  EXPECT_FALSE(asks(rank != 1));
  // Only one rank calls, so these cannot have sent a message.
  for (int i = 0; rank == 0 && i < SetUpCredit::refused_unasked; ++i) {
    EXPECT_FALSE(asks(true));
  }
  MPI_Barrier(world);
  for (int i = 0; rank != 0 && i < SetUpCredit::refused_unasked; ++i) {
    EXPECT_FALSE(asks(true));
  }
  int granted = 0;
  while (granted < 1000 && asks(true)) {
    ++granted;
  }
  EXPECT_GE(granted, SetUpCredit::max_at_once);
  EXPECT_LT(granted, 1000);
}

TEST_F(Payback, WithThreadsEveryCommunicatorAsks) {
  SetUpCredit credit;
  EXPECT_FALSE(credit.grants(world, counting(ranks), /*is_ready=*/false, /*has_threads=*/true));
  EXPECT_TRUE(credit.grants(world, counting(ranks), /*is_ready=*/true, /*has_threads=*/true));
}

TEST_F(Payback, ALaterCommunicatorIsServedOnceItsCallsHavePaid) {
  const OwnedComm comm = waiting_copy();
  for (const Collective collective : library_collectives()) {
    EXPECT_EQ(handled_in(comm.get(), [&] { expect_plain_call(collective, comm.get(), 5); }), 0);
  }
  const int calls = pay_for(comm.get());
  EXPECT_GT(calls, 10);
  EXPECT_EQ(Communicator::borrow(world).max(calls), calls);
  EXPECT_EQ(statistics(comm.get()).handled, 1);
  EXPECT_EQ(statistics(comm.get()).passed_on, 14 + calls);
}

TEST_F(Payback, ASumThatBeganWithTheLibraryKeepsItsBits) {
  const OwnedComm owned = waiting_copy();
  MPI_Comm comm = owned.get();
  const std::vector<double> first = uneven_sum(comm, 1);
  expect_plain_call(Collective::allreduce, comm, 2);
  pay_for(comm);
  EXPECT_EQ(handled_in(comm, [&] { EXPECT_EQ(uneven_sum(comm, 1), first); }), ranks == 2 ? 1 : 0);
  EXPECT_EQ(handled_in(comm, [&] { uneven_sum(comm, 2); }), 1);
  EXPECT_EQ(handled_in(comm, [&] { expect_plain_call(Collective::allreduce, comm, 2); }), 1);
}

TEST_F(Payback, PlannedCallsAndForcedVariantsDoNotWait) {
  int value = 0;
  const OwnedComm planned = waiting_copy();
  EXPECT_EQ(PlannedCall::bcast(&value, 1, MPI_INT, 0, planned.get()).variant(), "shared");
  const OwnedComm comm = waiting_copy();
  reconfigure(comm.get(), {.force = "bcast=binomial"});
  const OwnedType strided = resized(MPI_INT, 2 * sizeof(int));
  EXPECT_EQ(handled_in(comm.get(), [&] { bcast(&value, 1, strided.get(), 0, comm.get()); }), 1);
  EXPECT_EQ(statistics(comm.get()).passed_on, 1);
}

TEST_F(Payback, DataWithGapsOnOneRankGoesToTheLibraryWhileItLasts) {
  constexpr int count = 256 * KiB;
  const OwnedType strided = resized(MPI_INT, 2 * sizeof(int));
  Ints data(2 * count);
  const auto calls = [&](bool has_gaps) {
    const bool is_mine = has_gaps && rank == 1;
    return handled_in(world, [&] {
      for (int call = 1; call <= 5; ++call) {
        int& last = data[(is_mine ? 2 : 1) * (count - 1)];
        last = rank == 0 ? call : 0;
        bcast(data.data(), count, is_mine ? strided.get() : MPI_INT, 0, world);
        EXPECT_EQ(last, call);
      }
    });
  };
  EXPECT_EQ(calls(/*has_gaps=*/true), 0);
  EXPECT_EQ(handled_in(world, [&] { expect_plain_call(Collective::bcast, world, 7); }), 1);
  EXPECT_EQ(calls(/*has_gaps=*/false), 5);
  EXPECT_EQ(calls(/*has_gaps=*/true), 0);
}

TEST_F(Payback, ANewTypeForEachShortCallAndALongGatherInPlaceGoToTheLibrary) {
  Ints data(16, rank);
  const auto with_new_types = [&] {
    for (int call = 0; call < 20; ++call) {
      bcast(data.data(), 1, contiguous(16, MPI_INT).get(), 1, world);
    }
  };
  EXPECT_EQ(handled_in(world, with_new_types), 0);
  EXPECT_EQ(data[15], 1);
  for (const bool in_place : {true, false}) {
    SampleCall sample{Collective::gather, world, in_place ? 5000 : 6000, 0, {.in_place = in_place}};
    EXPECT_EQ(handled_in(world, [&] { sample.call(); }), in_place ? 0 : 1);
    EXPECT_TRUE(sample.is_right());
  }
}

TEST_F(Payback, TheFirstCallWithAUsersOperationDecidesForGood) {
  const OwnedOp op = create_op(add_first_doubles, /*commutative=*/true);
  const OwnedType padded = resized(MPI_DOUBLE, 2 * sizeof(double));
  const auto handled = [&](int count, MPI_Datatype type) {
    std::vector<double> data(2 * count, 1);
    return handled_in(world, [&] {
      allreduce(MPI_IN_PLACE, data.data(), count, type, op.get(), world);
      EXPECT_EQ(data[0], ranks);
    });
  };
  EXPECT_EQ(handled(1, padded.get()) + handled(1, MPI_DOUBLE), 0);
  EXPECT_EQ(handled(1000, padded.get()), 0);
  EXPECT_EQ(handled(1000, MPI_DOUBLE), 0);
  EXPECT_EQ(handled(4000, MPI_DOUBLE), 1);
  EXPECT_EQ(handled(4000, padded.get()), 1);
  EXPECT_EQ(handled_in(world, [&] { uneven_sum(world, 1000); }), 1);
}

// The ranks are told that each is a node with a slow link.
class SlowNetwork : public LibraryTest {
 protected:
  std::shared_ptr<const Policy> policy_with(std::vector<Rule> rules) const {
    Platform platform = nominal_platform(ranks);
    for (RankSpeed& speed : platform.speeds) {
      speed.link = Rate::of_mbit(100);
    }
    return std::make_shared<Policy>(Tuning{.platform = platform, .rules = std::move(rules)});
  }
  Arguments bcast_of(int bytes) { return bcast_arguments(data.data(), bytes, MPI_BYTE, 0, world); }

  static void run(Engine& engine, const Arguments& call) {
    EXPECT_EQ(complete(engine.call(call), engine, [&] { return call_library(call); }), MPI_SUCCESS);
  }
  static std::int64_t passed_on(const Engine& engine, Collective collective, PassReason why) {
    return engine.counts().lines[collective].passed_on_for[static_cast<std::size_t>(why)];
  }

  std::vector<double> data = std::vector<double>(MiB);
};

TEST_F(SlowNetwork, ALongCallWithARuleIsServedAtOnceWithoutCredit) {
  const auto policy = policy_with({{.collective = Collective::bcast, .variant = "chain"}});
  SetUpCredit credit;
  credit.grants(world, counting(ranks), /*is_ready=*/false, /*has_threads=*/false);
  const Ints zeros(ranks);
  const Arguments exchange = alltoallv_arguments(&rank, zeros.data(), zeros.data(), MPI_INT, &ranks,
                                                 zeros.data(), zeros.data(), MPI_INT, world);
  WaitingCommunicator exchanging{world, policy, counting(ranks), credit};
  EXPECT_FALSE(passes_on(exchanging, exchange));
  WaitingCommunicator waiting{world, policy, counting(ranks), credit};
  EXPECT_TRUE(passes_on(waiting, bcast_of(8)));
  EXPECT_FALSE(passes_on(waiting, bcast_of(16 * KiB)));
  Engine engine{world};
  waiting.hand_over_to(engine);
  run(engine, bcast_of(16 * KiB));
  EXPECT_EQ(engine.counts().lines[Collective::bcast].handled, 1);
}

TEST_F(SlowNetwork, TheModelChoosesOnceASizesCallsHavePaidForThat) {
  Engine engine{world};
  engine.follow(policy_with({}), counting(ranks));
  const auto waited = [&] {
    return passed_on(engine, Collective::bcast, PassReason::not_paid_for);
  };
  run(engine, bcast_of(MiB));
  EXPECT_EQ(waited(), 0);
  for (int call = 0; call < 40; ++call) {
    run(engine, bcast_of(16 * KiB));
  }
  EXPECT_GT(waited(), 0);
  EXPECT_LT(waited(), 40);
}

TEST_F(SlowNetwork, ASumCannotWaitSoTheFirstFewArePricedAtOnce) {
  Engine engine{world};
  engine.follow(policy_with({}), counting(ranks));
  const auto refused = [&] {
    return passed_on(engine, Collective::allreduce, PassReason::rounding);
  };
  const auto refused_in_one_pass = [&] {
    const std::int64_t before = refused();
    for (int count = 1; count <= 100; ++count) {
      double* const output = &data[KiB];
      for (const Rank root : {0, 1}) {
        run(engine, reduce_arguments(data.data(), output, count, MPI_FLOAT, MPI_PROD, root, world));
      }
      run(engine, allreduce_arguments(data.data(), output, count, MPI_FLOAT, MPI_PROD, world));
    }
    return refused() - before;
  };
  const std::int64_t at_first = refused_in_one_pass();
  EXPECT_GT(at_first, 0);
  EXPECT_LT(at_first, 100);
  EXPECT_EQ(refused_in_one_pass(), at_first);
  EXPECT_EQ(passed_on(engine, Collective::allreduce, PassReason::not_paid_for), 0);
}

TEST(DeferredCalibration, TakesATwentyFifthOfTheRunAtMost) {
  const Time cost = DeferredCalibration::expected_time(16);
  EXPECT_FALSE(DeferredCalibration::is_paid_for(16, 24 * cost, 24 * cost));
  EXPECT_FALSE(DeferredCalibration::is_paid_for(16, 1000 * cost, cost));
  EXPECT_TRUE(DeferredCalibration::is_paid_for(16, 25 * cost, 10 * cost));
}

class UnmeasuredLab : public SlowNetwork {};

TEST_F(UnmeasuredLab, OnlyACommunicatorOfAllRanksCalibratesAndAllAtOneCall) {
  if (std::getenv("COLLBENCH_SET_LINK_RATE") == nullptr) {
    GTEST_SKIP() << "needs `collbench lab`, with three nodes or more";
  }
  Communicator all = Communicator::borrow(world);
  const auto policy = std::make_shared<Policy>(Settings{.automatic = "1"}, all);
  DeferredCalibration& calibration = *policy->deferred_calibration();
  SetUpCredit credit;
  const Communicator reversed = [&] {
    MPI_Comm made = MPI_COMM_NULL;
    MPI_Comm_split(world, 0, -rank, &made);
    return Communicator::duplicate(OwnedComm{made}.get());
  }();
  const Communicator part = reversed.split(rank % 2);
  const auto waiting_on = [&](MPI_Comm comm) {
    return WaitingCommunicator{comm, policy, translate_ranks(comm, world), credit};
  };
  WaitingCommunicator of_all = waiting_on(reversed.handle());
  WaitingCommunicator of_part = waiting_on(part.handle());
  const auto calls_passed_on = [&](WaitingCommunicator& waiting) {
    int calls = 0;
    while (calls < 200 && passes_on(waiting, bcast_of(MiB))) {
      ++calls;
    }
    return calls;
  };
  EXPECT_EQ(calls_passed_on(of_all), 200);
  calibration.add_time_in_collectives(rank == 1 ? 10h : 0h);
  EXPECT_EQ(calls_passed_on(of_part), 200);
  EXPECT_FALSE(calibration.has_platform());

  // The root of these would have to wait for all ranks, so asking is left to the allreduce.
  WaitingCommunicator in_a_row = waiting_on(world);
  for (int call = 0; call < 3; ++call) {
    EXPECT_TRUE(passes_on(in_a_row, bcast_of(64 * MiB)));
  }

  const int calls = calls_passed_on(of_all);
  EXPECT_LT(calls, 200);
  EXPECT_EQ(all.max(calls), calls);
  ASSERT_TRUE(calibration.has_platform());
  EXPECT_LT(calibration.platform()[0].link, nominal_platform(1)[0].link);
  EXPECT_FALSE(passes_on(in_a_row, allreduce_arguments(&rank, &ranks, 1, MPI_INT, MPI_MAX, world)));
  EXPECT_LT(calls_passed_on(of_part), 200);
  SetUpCredit fresh;
  WaitingCommunicator later{world, policy, counting(ranks), fresh};
  EXPECT_FALSE(passes_on(later, bcast_of(8)));
}

}  // namespace
}  // namespace collbench

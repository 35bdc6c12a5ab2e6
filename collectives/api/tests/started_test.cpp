// Planned calls that are started, and waited for later.
#include <deque>
#include <thread>

#include "collectives/api/tests/every_variant.hpp"
#include "collectives/base/random.hpp"

namespace collbench {
namespace {

// Above any eager limit, so that nothing ends without its peers' help.
constexpr int ints_to_start = 20'000;

class Started : public LibraryTest {
 protected:
  Started() { force_schedules(); }

  // Every collective twice, which is more calls than there are lanes of tags.
  void expect_all_in_flight_to_end(MPI_Comm comm) const {
    std::deque<SampleCall> samples;
    std::vector<PlannedCall> calls;
    for (const Collective collective : library_collectives()) {
      samples.emplace_back(collective, comm, ints_to_start, ranks - 1);
      samples.emplace_back(
          collective, comm, 10, 0,
          Oddities{
              .is_uneven = true, .is_scattered = true, .in_place = true, .spacing = 4 * rank + 2});
    }
    for (SampleCall& sample : samples) {
      calls.push_back(sample.plan());
    }
    Ints order = counting(std::ssize(calls));
    Random random{1, static_cast<std::uint64_t>(rank)};
    for (const bool polls : {false, true}) {
      for (std::size_t i = 0; i < calls.size(); ++i) {
        samples[i].refill();
        EXPECT_EQ(calls[i].start(), MPI_SUCCESS);
      }
      random.shuffle(order);
      for (const int i : order) {
        while (polls && !calls[i].test()) {
          std::this_thread::yield();
        }
        EXPECT_TRUE(!polls || samples[i].is_right()) << "call " << i;
        EXPECT_EQ(calls[i].wait(), MPI_SUCCESS);
        EXPECT_TRUE(samples[i].is_right()) << "call " << i;
      }
    }
  }
};

TEST_F(Started, SchedulesEndInAnyOrder) {
  const OwnedComm comm = copy_of(world);
  expect_all_in_flight_to_end(comm.get());
  EXPECT_EQ(statistics(comm.get()).handled, 4 * 14);
}

TEST_F(Started, SoDoTheyAmongCallsOfTheLibraryAndOfSharedMemory) {
  const OwnedComm comm = copy_of(world);
  reconfigure(comm.get(), {.force = "bcast=chain,reduce=shared,allgather=ring,scatter=native"});
  expect_all_in_flight_to_end(comm.get());
  EXPECT_EQ(statistics(comm.get()).handled, 4 * 2);
  EXPECT_EQ(statistics(comm.get()).passed_on, 4 * 12);
}

TEST_F(Started, AVariantThatCanOnlyBlockHasAStandIn) {
  const std::string name = speeds_file().empty() ? "shared" : "two-level-shared";
  force("allreduce=" + name);
  SampleCall sample{Collective::allreduce, world, ints_to_start};
  PlannedCall call = sample.plan();
  EXPECT_EQ(call.variant(), name);
  call.start();
  EXPECT_EQ(call.wait(), MPI_SUCCESS);
  EXPECT_TRUE(sample.is_right());
  sample.refill();
  EXPECT_EQ(call.run(), MPI_SUCCESS);
  EXPECT_TRUE(sample.is_right());
}

TEST_F(Started, StartWaitsForNoOtherRank) {
  SampleCall sample{Collective::allreduce, world, ints_to_start};
  PlannedCall call = sample.plan();
  EXPECT_TRUE(call.test());
  if (rank == 0) {
    call.start();
    EXPECT_FALSE(call.test());
  }
  MPI_Barrier(world);
  if (rank != 0) {
    call.start();
  }
  call.wait();
  EXPECT_TRUE(sample.is_right());
}

// The second call blocks in the MPI library on some ranks, while others wait for the first.
TEST_F(Started, ABlockingCallDoesNotHoldOneUp) {
  force("allreduce=ring");
  SampleCall first{Collective::allreduce, world, ints_to_start};
  SampleCall second{Collective::alltoall, world, 1};
  PlannedCall call = first.plan();
  PlannedCall blocking = second.plan();
  for (const bool is_planned : {false, true}) {
    first.refill();
    call.start();
    if (rank % 2 == 0) {
      call.wait();
    }
    is_planned ? blocking.run() : second.call();
    EXPECT_EQ(call.wait(), MPI_SUCCESS);
    EXPECT_TRUE(first.is_right() && second.is_right());
  }
}

TEST_F(Started, OneOutlivesItsPlanAndItsCommunicator) {
  std::optional<OwnedComm> comm = copy_of(world);
  SampleCall sample{Collective::reduce_scatter,
                    comm->get(),
                    ints_to_start,
                    0,
                    {.keeps_order = true, .spacing = 0}};
  PlannedCall call = sample.plan();
  call.start();
  reconfigure(comm->get(), {.force = "reduce_scatter=pairwise"});
  EXPECT_EQ(call.wait(), MPI_SUCCESS);
  EXPECT_TRUE(sample.is_right());

  sample.refill();
  sample.plan().start();
  EXPECT_TRUE(sample.is_right()) << "destroying it waits";

  sample.refill();
  call.start();
  comm.reset();
  EXPECT_EQ(call.wait(), MPI_SUCCESS);
  EXPECT_TRUE(sample.is_right());
  EXPECT_EQ(call.start(), MPI_ERR_COMM);
}

TEST_F(Started, OneInFlightCannotBeginAgain) {
  const OwnedComm comm = copy_of(world);
  MPI_Comm_set_errhandler(comm.get(), MPI_ERRORS_RETURN);
  SampleCall sample{Collective::allgather, comm.get(), 3};
  PlannedCall call = sample.plan();
  call.start();
  EXPECT_EQ(call.start(), MPI_ERR_REQUEST);
  EXPECT_EQ(call.run(), MPI_ERR_REQUEST);
  EXPECT_EQ(call.wait(), MPI_SUCCESS);
  EXPECT_TRUE(sample.is_right());
}

}  // namespace
}  // namespace collbench

#include "collectives/runtime/executor/execution.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"
#include "collectives/calibration/calibration.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/selection/variants.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

class Runtime : public testing::Test {
 protected:
  Prepared prepare(const std::string& variant, const Problem& problem) {
    return select_variants({problem.collective}, {variant})[0].prepare(problem, {world, platform});
  }

  std::shared_ptr<const CompiledSchedule> compile(Builder builder) {
    return std::make_shared<CompiledSchedule>(std::move(builder).finish(), world, 1);
  }

  Communicator world = Communicator::duplicate(MPI_COMM_WORLD);
  Platform platform = nominal_platform(world.size());
};

TEST_F(Runtime, EveryAllreduceWorksInPlaceAndAgain) {
  constexpr int count = 10'007;
  const Problem problem{.collective = Collective::allreduce,
                        .ranks = world.size(),
                        .bytes = count * sizeof(int),
                        .element_size = sizeof(int),
                        .in_place = true};
  for (const Algorithm& algorithm : algorithms()) {
    if (algorithm.collective != problem.collective) {
      continue;
    }
    const Prepared prepared = prepare(algorithm.name, problem);
    for (int call = 0; call < 3; ++call) {
      std::vector<int> data(count);
      std::vector<int> sums(count);
      for (int i = 0; i < count; ++i) {
        data[i] = i + call + world.rank();
        sums[i] = world.size() * (i + call) + world.size() * (world.size() - 1) / 2;
      }
      prepared.runnable->run({nullptr, data.data(), MPI_INT, MPI_SUM});
      EXPECT_TRUE(data == sums) << algorithm.name;
    }
  }
}

TEST_F(Runtime, EveryAllgatherAndAlltoallWorksInPlace) {
  const int ranks = world.size();
  const int me = world.rank();
  for (const Collective collective : {Collective::allgather, Collective::alltoall}) {
    const bool is_personal = collective == Collective::alltoall;
    const Problem problem{
        .collective = collective, .ranks = ranks, .bytes = sizeof(int), .in_place = true};
    for (const Variant& variant : variants_of(collective)) {
      std::vector<int> data(ranks);
      std::vector<int> wanted(ranks);
      for (int peer = 0; peer < ranks; ++peer) {
        data[peer] = 100 * me + peer;
        wanted[peer] = 100 * peer + (is_personal ? me : peer);
      }
      if (variant.serves(problem, platform)) {
        variant.prepare(problem, {world, platform}).runnable->run({nullptr, data.data()});
        EXPECT_EQ(data, wanted) << name_of(collective) << " " << variant.name();
      }
    }
  }
}

TEST_F(Runtime, AHoldKeepsTheApplicationsMessagesMoving) {
  if (world.size() != 2) {
    GTEST_SKIP();
  }
  // Rank 1 can finish its synchronous send only while rank 0 is in its hold.
  const Problem problem{.ranks = 2};
  Builder builder{problem, 0};
  builder.hold_until(300ms);
  Execution holder{compile(std::move(builder))};
  std::vector<char> data(MiB);
  Time sent{};
  if (world.is_first()) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(data.data(), MiB, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
    holder.run({});
    const Time held_until = now();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_LT(world.broadcast(sent, 1), held_until);
  } else {
    sleep_for(20ms);
    MPI_Ssend(data.data(), MiB, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    world.broadcast(now(), 1);
  }
}

TEST_F(Runtime, HoldsAddUpAndAreNeverShort) {
  const Problem problem{.ranks = world.size()};
  Builder builder{problem, world.rank()};
  builder.hold_for(1ms, {builder.hold_until(2ms)});
  Execution execution{compile(std::move(builder))};
  const Time start = now();
  execution.run({});
  EXPECT_GE(now() - start, 3ms);
}

TEST_F(Runtime, OverlappingExecutionsEndRightWhenWaitedForInAnyOrder) {
  constexpr int count = 3000;
  constexpr int calls = 2 * tag_lanes + 1;
  const Problem problem{Collective::allreduce, world.size(), 0, count * sizeof(int), sizeof(int)};
  std::vector<std::vector<int>> inputs;
  std::vector<std::vector<int>> sums(calls, std::vector<int>(count));
  std::vector<std::unique_ptr<Execution>> executions;
  for (int call = 0; call < calls; ++call) {
    // What was prepared is gone at once, so the execution alone keeps its schedule.
    auto compiled = prepare(call % 2 == 0 ? "ring" : "recursive-doubling", problem).compiled;
    executions.push_back(std::make_unique<Execution>(compiled, Workspace::Source::pool));
    inputs.emplace_back(count, call);
  }
  for (int call = 0; call < calls; ++call) {
    executions[call]->start({inputs[call].data(), sums[call].data(), MPI_INT, MPI_SUM});
  }
  std::vector<int> between(count);
  prepare("ring", problem).runnable->run({inputs[1].data(), between.data(), MPI_INT, MPI_SUM});
  EXPECT_EQ(between, std::vector(count, world.size()));

  std::vector<int> order(calls);
  std::iota(order.begin(), order.end(), 0);
  Random{7, static_cast<std::uint64_t>(world.rank())}.shuffle(order);
  for (const int call : order) {
    executions[call]->wait();
    EXPECT_TRUE(executions[call]->test());
    EXPECT_EQ(sums[call], std::vector(count, call * world.size()));
  }
}

TEST_F(Runtime, APairMayExchangeMoreMessagesThanThereAreTags) {
  if (world.size() != 2) {
    GTEST_SKIP();
  }
  constexpr int count = 2 * tags_per_lane + 5;
  const Problem problem{.ranks = 2, .bytes = count * sizeof(int)};
  Builder builder{problem, world.rank()};
  // The first message is held back, so the next one with its tag would overtake it.
  const StepId late = builder.hold_until(20ms);
  for (Bytes index = 0; index < count; ++index) {
    const Range word = builder.output().slice(index * sizeof(int), sizeof(int));
    world.is_first() ? builder.send(1, word, {index == 0 ? late : no_step})
                     : builder.receive(0, word);
  }
  std::vector<int> wanted(count);
  std::iota(wanted.begin(), wanted.end(), 0);
  std::vector<int> data = world.is_first() ? wanted : std::vector<int>(count);
  Execution{compile(std::move(builder))}.run({nullptr, data.data()});
  EXPECT_EQ(data, wanted);
}

TEST_F(Runtime, AMessageMayOverflowAnInt) {
  if (world.size() != 2) {
    GTEST_SKIP();
  }
  const Bytes size = 2 * GiB + 5;
  const std::unique_ptr<char, void (*)(void*)> data{static_cast<char*>(std::calloc(size, 1)),
                                                    std::free};
  if (world.is_first()) {
    data.get()[GiB] = 'a';
    data.get()[size - 1] = 'z';
  }
  const Problem problem{.ranks = 2, .bytes = size};
  prepare("linear", problem).runnable->run({nullptr, data.get()});
  EXPECT_EQ(data.get()[GiB], 'a');
  EXPECT_EQ(data.get()[size - 1], 'z');
  EXPECT_THROW(prepare("native", problem), Unsupported);
}

TEST_F(Runtime, BadInputOnOneRankIsThrownOnAll) {
  try {
    world.agree_on_input([&] {
      if (world.rank() == world.size() - 1) {
        throw InputError("only here");
      }
    });
    ADD_FAILURE();
  } catch (const InputError& error) {
    EXPECT_STREQ(error.what(), "only here");
  }
}

TEST_F(Runtime, CalibrationGivesAllRanksOneUsablePlatform) {
  const Platform measured = calibrate(world, find_placement(world));
  EXPECT_EQ(measured.ranks(), world.size());
  EXPECT_EQ(measured.nodes(), 1);
  EXPECT_TRUE(measured.speeds == world.broadcast_list(measured.speeds));
  EXPECT_GT(measured[0].send_overhead, 0s);
}

}  // namespace
}  // namespace collbench

#include <gtest/gtest.h>

#include <algorithm>

#include "collectives/algorithms/tests/random_cases.hpp"
#include "collectives/model/bounds.hpp"
#include "collectives/model/predictor/predictor.hpp"

namespace collbench {
namespace {

using enum Collective;
using namespace std::chrono_literals;
using Sizes = std::vector<Bytes>;

std::vector<Schedule> default_schedules(const Problem& problem, const std::string& name) {
  const Algorithm& algorithm = find_algorithm(problem.collective, name);
  return schedules_of(
      algorithm.planner({problem, nominal_platform(problem.ranks), algorithm.defaults}), problem);
}

Sizes sizes_sent(const Problem& problem, const std::string& name, Rank rank) {
  const std::vector<Schedule> schedules = default_schedules(problem, name);
  Sizes sizes;
  for (const Step& step : schedules[rank].steps) {
    if (step.action == Action::send) {
      sizes.push_back(step.source.size);
    }
  }
  return sizes;
}

// A message takes 10 us, and 1 us for every 10 bytes.
Platform plain_links(int ranks) {
  Platform platform = nominal_platform(ranks);
  for (RankSpeed& speed : platform.speeds) {
    speed.send_overhead = speed.receive_overhead = 0us;
    speed.latency = 5us;
    speed.link = Rate{10'000'000};
  }
  return platform;
}

TEST(BenchmarkOnly, SendTheTextbookMessages) {
  EXPECT_EQ(sizes_sent({scatter, 8, 5, 1}, "linear", 5), Sizes(7, 1));
  EXPECT_EQ(sizes_sent({scatter, 8, 5, 1}, "binomial", 5), (Sizes{4, 2, 1}));
  EXPECT_EQ(sizes_sent({allgather, 6, 0, 1}, "ring", 3), Sizes(5, 1));
  EXPECT_EQ(sizes_sent({allgather, 8, 0, 1}, "recursive-doubling", 3), (Sizes{1, 2, 4}));
  EXPECT_EQ(sizes_sent({allgather, 11, 0, 1}, "bruck", 3), (Sizes{1, 2, 4, 3}));
  EXPECT_EQ(sizes_sent({allgather, 8, 0, 1}, "gather-bcast", 4), (Sizes{4, 8, 8}));
  EXPECT_EQ(sizes_sent({alltoall, 6, 0, 1}, "pairwise", 3), Sizes(5, 1));
  EXPECT_EQ(sizes_sent({alltoall, 8, 0, 1}, "bruck", 3), Sizes(3, 4));
  EXPECT_EQ(sizes_sent({pingpong, 5, 0, 0}, "blocking", 4), Sizes(1, 0));
  EXPECT_EQ(sizes_sent({pingpong, 5, 0, 0}, "blocking", 1), Sizes{});
}

TEST(BenchmarkOnly, BarriersTakeTheirTextbookRounds) {
  const auto rounds = [](const std::string& name, int ranks) {
    return predict(default_schedules({barrier, ranks}, name), plain_links(ranks)).finish / 10us;
  };
  EXPECT_EQ(rounds("linear", 16), 2);
  EXPECT_EQ(rounds("tree", 16), 8);
  EXPECT_EQ(rounds("recursive-doubling", 16), 4);
  EXPECT_EQ(rounds("dissemination", 16), 4);
  EXPECT_EQ(rounds("dissemination", 17), 5);
}

TEST(BenchmarkOnly, OverlapComputesWhereItsNameSays) {
  // By rank: "-" does not compute, "|" computes beside its message, ">" after it.
  const auto work = [](const std::string& name) {
    std::string marks;
    for (const Schedule& schedule : default_schedules({overlap, 2, 0, MiB}, name)) {
      const Step& last = schedule.steps.back();
      const bool computes = last.action == Action::compute && last.delay == 100us;
      marks += !computes ? "-" : last.after.empty() ? "|" : ">";
    }
    return marks;
  };
  EXPECT_EQ(work("sender"), "|-");
  EXPECT_EQ(work("receiver"), "-|");
  EXPECT_EQ(work("both"), "||");
  EXPECT_EQ(work("blocking"), ">-");
}

TEST(BenchmarkOnly, BoundsFollowTheBusiestLinkOrTheLatency) {
  Platform platform = plain_links(4);
  EXPECT_EQ(lower_bound({barrier, 4}, platform), 10us);
  EXPECT_EQ(lower_bound({pingpong, 4, 0, 0}, platform), 20us);
  EXPECT_EQ(lower_bound({pingpong, 4, 0, 1000}, platform), 200us);
  EXPECT_EQ(lower_bound({overlap, 4, 0, 1000}, platform), 100us);
  for (const Collective collective : {scatter, allgather, alltoall}) {
    EXPECT_EQ(lower_bound({collective, 4, 0, 1000}, platform), 300us);
  }
  for (Rank rank = 0; rank < 4; ++rank) {
    platform.speeds[rank].node = rank / 2;
  }
  EXPECT_EQ(lower_bound({scatter, 4, 0, 1000}, platform), 200us);
  EXPECT_EQ(lower_bound({allgather, 4, 0, 1000}, platform), 200us);
  EXPECT_EQ(lower_bound({alltoall, 4, 0, 1000}, platform), 400us);
}

TEST(BenchmarkOnly, BoundsKnowThatMessagesWithinANodeCostLess) {
  Platform platform = plain_links(2);
  platform.speeds[0].send_overhead = 20us;
  platform.within_node.latency = 1us;
  platform.node_overheads = Overheads{2us, 3us};
  EXPECT_EQ(lower_bound({barrier, 2}, platform), 30us);
  platform.speeds[1].node = 0;
  EXPECT_EQ(lower_bound({barrier, 2}, platform), 6us);
  EXPECT_EQ(lower_bound({pingpong, 2}, platform), 12us);
}

TEST(BenchmarkOnly, NoPredictionBeatsTheBound) {
  for (const Algorithm& algorithm : algorithms()) {
    const bool is_tested_elsewhere = spec_of(algorithm.collective).offered == Offered::everywhere;
    for (int ranks = 2; ranks <= 12 && !is_tested_elsewhere; ++ranks) {
      Random random(1, ranks);
      Problem problem = random_problem(random, algorithm.collective, ranks);
      // Few reduce_scatters serve another operation.
      problem.commutative |= problem.spec().input == Input::block_per_receiver;
      Platform platform = random_platform(random, ranks);
      platform.burst = 0;
      EXPECT_GE(predict(default_schedules(problem, algorithm.name), platform).finish,
                lower_bound(problem, platform))
          << algorithm.name << ": " << describe(problem);
    }
  }
}

}  // namespace
}  // namespace collbench

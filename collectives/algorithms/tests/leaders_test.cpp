#include <gtest/gtest.h>

#include <set>

#include "collectives/algorithms/registry.hpp"
#include "collectives/algorithms/trees/leader_groups.hpp"
#include "collectives/model/predictor/predictor.hpp"
#include "collectives/model/tests/racked.hpp"

namespace collbench {
namespace {

std::vector<Message> messages_of_leaders(Collective collective, const Platform& platform) {
  const Problem problem{collective, platform.ranks(), 0, has_size(collective) ? 64 : 0};
  const Algorithm& algorithm = find_algorithm(collective, "leaders");
  const Plan plan = algorithm.planner({problem, platform, algorithm.defaults});
  return predict(schedules_of(plan, problem), platform, {.record_messages = true}).messages;
}

TEST(Leaders, FastRanksEachLeadAGroup) {
  const Platform platform = racked_platform(8, {50, 400}, {no_rack}, {});
  EXPECT_EQ(leader_groups(platform, KiB, 1),
            (std::vector<RankGroup>{{1, 0}, {3, 2}, {5, 4}, {7, 6}}));
}

TEST(Leaders, GroupsKeepWithinANodeOrElseARack) {
  EXPECT_EQ(leader_groups(racked_platform(4, {200}, {0, 1}, {50}, 2), KiB, 7),
            (std::vector<RankGroup>{{0, 1}, {2, 3}, {4, 5}, {6, 7}}));
  EXPECT_EQ(leader_groups(racked_platform(6, {200}, {0, 1}, {50}), KiB, 7),
            (std::vector<RankGroup>{{0, 2, 4}, {1, 3, 5}}));
}

void expect_one_message_for_each_pair_of_four_racks(Collective collective,
                                                    const Platform& platform) {
  std::multiset<std::pair<int, int>> crossings;
  for (const Message& message : messages_of_leaders(collective, platform)) {
    if (platform[message.from].rack != platform[message.to].rack) {
      crossings.emplace(platform[message.from].rack, platform[message.to].rack);
    }
  }
  EXPECT_EQ(crossings.size(), 12) << name_of(collective);
  EXPECT_EQ(std::set(crossings.begin(), crossings.end()).size(), 12) << name_of(collective);
}

TEST(Leaders, OneMessageGoesFromEachRackToEachOther) {
  expect_one_message_for_each_pair_of_four_racks(Collective::alltoall, thin_racks());
  for (const int ranks_per_node : {1, 3}) {
    const Platform platform = racked_platform(16, {200}, {0, 1, 2, 3}, {50}, ranks_per_node);
    expect_one_message_for_each_pair_of_four_racks(Collective::barrier, platform);
    expect_one_message_for_each_pair_of_four_racks(Collective::allreduce, platform);
  }
  expect_one_message_for_each_pair_of_four_racks(Collective::barrier,
                                                 racked_platform(20, {200}, {0, 1, 2, 3, 0}, {50}));
}

}  // namespace
}  // namespace collbench

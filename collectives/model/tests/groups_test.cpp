#include "collectives/model/groups.hpp"

#include <gtest/gtest.h>

#include "collectives/model/link_loads.hpp"
#include "collectives/model/tests/racked.hpp"

namespace collbench {
namespace {

using enum Collective;
using Members = std::vector<std::vector<Rank>>;

// Ranks 0 and 1 are in one rack and 2 and 3 in another, behind uplinks of 10 Mbit/s.
Platform two_racks_of_two() {
  return racked_platform(4, {100}, {0, 0, 1, 1}, {10, 10});
}

// For blocks of a million bits.
double bound_ms(Collective collective, const Members& members) {
  std::vector<Group> groups;
  for (const std::vector<Rank>& ranks : members) {
    groups.push_back({{collective, static_cast<int>(ranks.size()), 0, 125'000}, ranks});
  }
  return to_us(link_bound(groups, Topology{two_racks_of_two()})) / 1000;
}

TEST(Groups, LoadsAddUpOnEachLinkAndDirection) {
  for (const Collective collective : {bcast, gather, scan}) {
    EXPECT_EQ(bound_ms(collective, {{0, 1}, {2, 3}}), 10) << name_of(collective);
    EXPECT_EQ(bound_ms(collective, {{0, 2}, {1, 3}}), 200) << name_of(collective);
    EXPECT_EQ(bound_ms(collective, {{0, 2}, {3, 1}}), 100) << name_of(collective);
  }
  EXPECT_EQ(bound_ms(allreduce, {{0, 2}, {3, 1}}), 200);
}

TEST(Groups, AllreducesAddUpTheirCrossingsOfAPartition) {
  const Problem problem{allreduce, 3, 0, 125'000};
  const Topology three_racks{racked_platform(6, {100}, {0, 1, 2}, {10, 10, 10})};
  const std::vector<Group> groups{{problem, {0, 1, 2}}, {problem, {3, 4, 5}}};
  EXPECT_EQ(link_bound(groups, three_racks), Rate::of_mbit(30).time_for(2 * 4 * problem.bytes));
}

TEST(Groups, OnlyThoseThatCrossALinkShareIt) {
  const Platform whole = two_racks_of_two();
  EXPECT_EQ(with_shared_links(whole, {{0, 1, 2, 3}}), whole);
  EXPECT_EQ(with_shared_links(whole, {{0, 1}, {2, 3}}), whole);
  const Platform shared = with_shared_links(whole, {{0, 2}, {1, 3}});
  EXPECT_EQ(shared.path(0, 2).rate.mbit(), 5);
  EXPECT_EQ(shared[0].link.mbit(), 100);
}

}  // namespace
}  // namespace collbench

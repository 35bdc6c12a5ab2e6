#pragma once

#include <cstdint>
#include <vector>

#include "collectives/algorithms/trees/tree.hpp"
#include "collectives/model/platform/platform.hpp"

// Groups of ranks that are near each other: on one node, or else in one rack. A group's fastest
// rank leads it, and speaks for it across the slower links.
namespace collbench {

inline constexpr const char* leaders_description =
    "Up to a leader for each node and rack, an exchange between the last leaders, and down again";

// The leader first.
using RankGroup = std::vector<Rank>;

// A leader gets up to `fanout` other ranks. Groups span nodes or racks if most of those hold only
// one rank. Speeds are compared at `size` bytes.
std::vector<RankGroup> leader_groups(const Platform& platform, Bytes size, std::int64_t fanout);

// Each rank hangs from its leader, and the leaders form groups again. The ranks of the last group
// have no parent: one exchange between them takes the place of a step up and a step down.
//
//     1 -+           +- 4
//        +- 0 === 3 -+
//     2 -+           +- 5
struct LeaderForest {
  Tree trees;
  RankGroup tops;
};

LeaderForest leader_forest(const Platform& platform, Bytes size, std::int64_t fanout);

}  // namespace collbench

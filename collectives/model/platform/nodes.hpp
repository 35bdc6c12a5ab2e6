#pragma once

#include <vector>

#include "collectives/model/platform/platform.hpp"

namespace collbench {

struct Node {
  // Ascending, but not always consecutive.
  std::vector<Rank> ranks;
  // The best rate that any of its ranks saw: they all measured the same link.
  Rate link;
};

// Indexed by RankSpeed::node.
std::vector<Node> nodes_of(const Platform& platform);

}  // namespace collbench

#include "collectives/model/platform/nodes.hpp"

#include <algorithm>

namespace collbench {

std::vector<Node> nodes_of(const Platform& platform) {
  std::vector<Node> nodes(platform.nodes());
  for (Rank rank = 0; rank < platform.ranks(); ++rank) {
    Node& node = nodes[platform[rank].node];
    node.ranks.push_back(rank);
    node.link = std::max(node.link, platform[rank].link);
  }
  return nodes;
}

}  // namespace collbench

#pragma once

#include <vector>

#include "collectives/algorithms/trees/tree.hpp"
#include "collectives/model/platform/platform.hpp"

namespace collbench {

// A node as a pipeline sees it: one link, and one rank that speaks for the others.
struct PipelineNode {
  // The leader comes first.
  std::vector<Rank> ranks;
  // The leader's. Rates that differ by measuring noise alone are made equal.
  RankSpeed speed;

  Rank leader() const { return ranks.front(); }
};

// In the order of the nodes. `root` leads its own. Where all ranks share one node, each is a
// station whose link is the path within the node.
std::vector<PipelineNode> pipeline_nodes_of(const Platform& platform, Rank root);

// Hangs each station's other ranks from its leader. `shape` builds a tree of a size on root 0.
void attach_members(Tree& tree, const std::vector<PipelineNode>& nodes, Tree (*shape)(int));

}  // namespace collbench

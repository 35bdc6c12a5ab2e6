#pragma once

#include <vector>

#include "collectives/algorithms/trees/tree.hpp"
#include "collectives/model/platform/topology.hpp"
#include "collectives/schedule/problem.hpp"

namespace collbench {

// The nodes as a pipeline sees them: each has one link, and a leader that speaks for its other
// ranks. Where all ranks share one node, each counts as a node whose link is the path within it.
struct PipelineNodes {
  // By node, the leader first. The root leads its own.
  std::vector<std::vector<Rank>> ranks;
  // With a rank for each node. Rates that differ by measuring noise alone are made equal.
  Platform leaders;
  Topology topology;

  Rank leader(LinkId node) const { return ranks[node].front(); }
};

// The root's node, then the others by falling feeding rate.
PipelineNodes pipeline_nodes_of(const Problem& problem, const Platform& platform);

// How fast a link, and the CPU behind it, can pass this collective's data on.
Rate feeding_rate(const Problem& problem, const PipelineNodes& nodes, LinkId link);

// Hangs each node's other ranks from its leader. `shape` builds a tree of a size on root 0.
void attach_members(Tree& tree, const PipelineNodes& nodes, Tree (*shape)(int));

}  // namespace collbench

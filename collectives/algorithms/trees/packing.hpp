#pragma once

#include <optional>
#include <vector>

#include "collectives/algorithms/trees/hop_cost.hpp"
#include "collectives/model/platform/topology.hpp"

// Packs spanning trees of the nodes into the links, so that no link carries more of their edges
// than it has room for. With room for one edge each way, four nodes hold a chain. With room for
// two, they hold two binary trees, in which no node is inside both:
//
//     0 - 1 - 2 - 3          0 - 1 -+- 2        0 - 2 -+- 1
//                                   +- 3               +- 3
//
// A tree enters a rack once and leaves it as often as the uplink allows. It enters more often only
// where the rack's own nodes cannot feed one another. Plans in O(K N log N) for K trees.
namespace collbench {

struct PackingProblem {
  const Topology& topology;
  int trees = 1;
  // Data flows along each edge in both directions, and each tree picks its own root. Otherwise it
  // flows away from node 0.
  bool is_two_way = false;
  // By link, how many edges each of its directions can carry.
  std::vector<std::int64_t> capacities;
};

// One tree before its edges are chosen. By link: for a node its number of children, and for a rack
// the edges that lead out of it or, if negative, those that lead into it besides the first.
struct TreeFanouts {
  LinkId root = 0;
  std::vector<int> fanouts;

  bool operator==(const TreeFanouts&) const = default;
};

// Whether there is room with any fan-out.
bool can_pack(const PackingProblem& problem);

// Those with the most room left get the children. Nothing if the trees do not fit.
std::optional<std::vector<TreeFanouts>> pack_trees(const PackingProblem& problem,
                                                   std::int64_t max_fanout);

// The edges between node numbers, breadth first. Edges out of a rack start as high as they can.
Edges edges_of_tree(const TreeFanouts& tree, const Topology& topology);

}  // namespace collbench

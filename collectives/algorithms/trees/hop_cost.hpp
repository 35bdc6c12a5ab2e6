#pragma once

#include <functional>
#include <vector>

#include "collectives/algorithms/trees/tree.hpp"
#include "collectives/model/platform/platform.hpp"

// The cost model of the short-message trees. Up a tree is down it with time reversed, so one
// model serves broadcast, reduce and gather.
namespace collbench {

// What the message between a parent and one child costs.
struct Hop {
  // How long it keeps the parent from its other children.
  Time gap{};
  // From its start at one end until the other end can use it.
  Time span{};
};

// `members` counts the child and all ranks below it.
using HopCost = std::function<Hop(Rank parent, Rank child, int members)>;

// These refer to the platform, which must outlive them.
HopCost broadcast_cost(const Platform& platform, Bytes size);
HopCost reduce_cost(const Platform& platform, Bytes size);
// The root pays for moving every message of several blocks into rank order.
HopCost gather_cost(const Platform& platform, Rank root, Bytes block);
// Any parent may have to pack a message of several blocks.
HopCost scatter_cost(const Platform& platform, Bytes block);

// One message going up, on which the parent then spends `work`.
Hop upward_hop(const Platform& platform, Rank parent, Rank child, Bytes size, Time work = {});

struct Edge {
  Rank parent;
  Rank child;
};

// A tree in the order of its growth: a rank is a child before it is a parent.
using Edges = std::vector<Edge>;

Tree tree_of(const Edges& edges, Rank root);

// With its first child c split off, a tree takes max(gap + time of the rest, span + time of c).
Time tree_time(const Edges& edges, const HopCost& cost);
Time tree_time(const Tree& tree, const HopCost& cost);

}  // namespace collbench

#pragma once

#include <climits>

#include "collectives/algorithms/trees/hop_cost.hpp"

namespace collbench {

inline constexpr int unlimited_children = INT_MAX;

// Builds a tree by taking ranks in the given order, root first, and giving each the parent that
// can serve it soonest.
using TreeGrower = std::function<Edges(const std::vector<Rank>& order, int max_root_children,
                                       const HopCost& cost)>;

// A growth for any costs, in O(P log P).
Edges grow_earliest_first(const std::vector<Rank>& order, int max_root_children,
                          const HopCost& cost);

// Growing from the fastest rank to the slowest overlooks two things: messages that swell with
// their subtrees, and slow leaves that finish last because they start last. This tries a fixed
// number of corrections for both and keeps the tree with the least tree_time.
Tree best_growth(const std::vector<Rank>& order, const HopCost& cost, const TreeGrower& grow);

}  // namespace collbench

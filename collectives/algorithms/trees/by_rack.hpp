#pragma once

#include <functional>
#include <vector>

#include "collectives/algorithms/trees/tree.hpp"
#include "collectives/model/platform/platform.hpp"

namespace collbench {

using TreeBuilder = std::function<Tree(const Platform& members, Rank root)>;

// A tree in which one edge enters each rack, and the edges between racks are nearest the root: they
// come in the first rounds going down, and in the last going up. `build` joins the ranks at one
// switch, where a rack counts as the first of its ranks in `order`, which starts with the root.
//
//     rack A: 0 -+- 1          On one switch this is just the tree that `build` gives.
//                +- 2 --- 3    (rack B)
Tree tree_by_rack(const Platform& platform, const std::vector<Rank>& order,
                  const TreeBuilder& build);

}  // namespace collbench

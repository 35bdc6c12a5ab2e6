#pragma once

#include <functional>

#include "collectives/algorithms/trees/tree.hpp"

// Trees whose shape follows from the rank count alone.
namespace collbench {

// Every other rank is a child of the root. Keeps rank order for any root.
Tree flat_tree(int ranks, Rank root);

// `chains` paths of near-equal length hang from the root. Keeps rank order for root 0.
Tree chain_tree(int ranks, Rank root, int chains);

// Balanced, with up to `fanout` children a rank. Keeps rank order for root 0.
Tree kary_tree(int ranks, Rank root, int fanout);

// The ranks that have the data grow `radix`-fold each round; radix 2 is the binomial tree.
// Keeps rank order for any root.
Tree knomial_tree(int ranks, Rank root, int radix);

// Keeps rank order for any root, at the price of more children there: the ranks above the root
// and those below it each form a tree of their own. `shape` builds one of a given size on root 0.
Tree two_sided_tree(int ranks, Rank root, const std::function<Tree(int)>& shape);

}  // namespace collbench

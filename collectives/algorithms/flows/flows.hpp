#pragma once

#include "collectives/algorithms/plan.hpp"
#include "collectives/algorithms/trees/tree.hpp"

// Ways for data to move along a tree. A `segment` of 0 moves it in one piece.
namespace collbench {

// Broadcast from the tree's root.
Plan send_down(Tree tree, Bytes segment);

// Reduce to the tree's root. Throws Unsupported if the operation is not commutative and the tree
// does not keep rank order.
Plan combine_up(const Problem& problem, Tree tree, Bytes segment);

// Gather or gatherv to the tree's root: each rank passes on its whole subtree in one message.
// Gatherv needs all counts. Subtrees that are not runs of ranks cost the root a copy.
Plan concatenate_up(const Problem& problem, const Tree& tree);

// Scatter or scatterv from the tree's root: each rank gets its whole subtree in one message. An
// inner rank needs its subtree's counts. Subtrees that are not runs of ranks cost the root a copy.
Plan distribute_down(const Problem& problem, const Tree& tree);

}  // namespace collbench

#pragma once

#include <vector>

#include "collectives/algorithms/trees/hop_cost.hpp"
#include "collectives/schedule/traffic.hpp"

// Trees whose shape follows the ranks' speeds. An `order` is the root, then the other ranks from
// the fastest to the slowest; `classes` hold all ranks but the root (see ranking.hpp).
//
// Whole messages travel along them, so on equal ranks a broadcast costs about
// log P (alpha + m beta), as on the binomial tree. On unequal ranks there is no closed form, and
// each cost below is relative to the best tree of whole messages.
namespace collbench {

// The rank that can finish a send soonest takes the fastest rank still waiting.
// With ranks A and B that send in 1, and x, y and z that send in 3:
//
//   time 1   A -> B
//   time 2   A -> x   B -> y
//   time 3   A -> z
//
// Cost: within 1.5x of optimal when it depends on the sender alone.
// Limits: it does not look ahead, so it may leave slow ranks too late. Plans in O(P log P).
Tree fastest_node_first(const std::vector<Rank>& order, const HopCost& cost);

// Every rank that has the message sends it on as often as it can.
//
// Cost: optimal when every message costs `hop`: in LogP terms, {max(g, o), L + 2o}.
// Limits: it does not avoid slow ranks. Plans in O(P log P).
Tree logp_tree(int ranks, Rank root, Hop hop);

// The best of a fixed number of fastest-first trees, flatter or with the slow ranks served
// earlier.
//
// Cost: within 1.35x of optimal on the tests' random platforms of two classes.
// Limits: that ratio is observed, not proved. Plans in O(P log P).
Tree greedy_tree(const std::vector<Rank>& order, const HopCost& cost);

// The same search in O(P).
//
// Cost: as greedy_tree.
// Limits: one or two classes, and gaps that depend on the parent alone.
Tree two_class_tree(Rank root, const std::vector<std::vector<Rank>>& classes, const HopCost& cost);

// Tries every way to split one child's subtree off, by the number of ranks from each class.
//
// Cost: the least tree_time there is.
// Limits: `cost` may tell ranks apart only by class, and the root from all others. Plans in
// O(P^(2k-1)) for k classes, and throws Unsupported past the planning budget.
Tree optimal_tree(Rank root, const std::vector<std::vector<Rank>>& classes, const HopCost& cost);

// The binomial shape, with the fastest ranks where the most descendants hang.
//
// Cost: log P (alpha + m beta) at the fast ranks' speed, if at most half the ranks are slow.
// Limits: the shape is fixed, so any further slow ranks must send.
Tree speed_ordered_binomial(const std::vector<Rank>& order);

enum class Lookahead { none, cheapest_onward_edge };

// Adds the edge that would complete soonest, so it sees each pair's own cost.
//
// Cost: no ratio to the optimum is known.
// Limits: plans in O(P^3), and throws Unsupported past 1,024 ranks.
Tree earliest_completing_edge(int ranks, Rank root, const HopCost& cost, Lookahead lookahead);

// For reductions: ranks send from the slowest to the fastest, each as soon as two ranks are free.
//
// Cost: within 2x of optimal when it depends on the sender alone.
// Limits: the tree does not keep rank order, so the operation must commute. Plans in O(P log P).
Tree slowest_node_first(const std::vector<Rank>& order, const HopCost& cost);

// For gatherv: neighbouring runs of ranks merge in rounds, each in its cheaper direction.
//
//   bytes     1    9    2    1
//   round 1   0 -> 1    2 <- 3
//   round 2        1 <- 2         (unless the root is 2 or 3)
//
// Cost: at most (log P + 1) alpha + M beta on equal ranks, for M bytes in all.
// Limits: every rank needs all counts. Keeps rank order. Plans in O(P log P).
Tree size_aware_tree(const Platform& platform, Rank root, const Traffic& traffic);

}  // namespace collbench

#pragma once

#include <vector>

#include "collectives/algorithms/trees/hop_cost.hpp"
#include "collectives/schedule/traffic.hpp"

// Trees whose shape follows the ranks' speeds. An `order` is the root, then the other ranks from
// the fastest to the slowest; `classes` hold all ranks but the root (see ranking.hpp).
namespace collbench {

// The rank that can finish a send soonest takes the fastest rank still waiting.
// Within 1.5x of optimal when cost depends on the sender alone. Plans in O(P log P).
Tree fastest_node_first(const std::vector<Rank>& order, const HopCost& cost);

// Optimal when every message costs `hop`: in LogP terms, {max(g, o), L + 2o}.
Tree logp_tree(int ranks, Rank root, Hop hop);

// The best of a fixed number of fastest-first trees, flatter or with the slow ranks served
// earlier. Plans in O(P log P).
Tree greedy_tree(const std::vector<Rank>& order, const HopCost& cost);

// The same search in O(P), for one or two classes and gaps that depend on the parent alone.
Tree two_class_tree(Rank root, const std::vector<std::vector<Rank>>& classes, const HopCost& cost);

// The least tree_time there is, in O(P^(2k-1)) for k classes. The cost may tell ranks apart only
// by class, and the root from all others. Throws Unsupported past the planning budget.
Tree optimal_tree(Rank root, const std::vector<std::vector<Rank>>& classes, const HopCost& cost);

// The binomial shape, with the fastest ranks where the most descendants hang.
Tree speed_ordered_binomial(const std::vector<Rank>& order);

enum class Lookahead { none, cheapest_onward_edge };

// Adds the edge that would complete soonest, so it sees each pair's own cost. Plans in O(P^3),
// and throws Unsupported past 1,024 ranks.
Tree earliest_completing_edge(int ranks, Rank root, const HopCost& cost, Lookahead lookahead);

// For reductions: ranks send from the slowest to the fastest, each as soon as two ranks are free.
// Within 2x of optimal when cost depends on the sender alone. Plans in O(P log P).
Tree slowest_node_first(const std::vector<Rank>& order, const HopCost& cost);

// For gatherv: neighbouring runs of ranks merge in rounds, each in its cheaper direction.
// Keeps rank order. Plans in O(P log P).
Tree size_aware_tree(const Platform& platform, Rank root, const Traffic& traffic);

}  // namespace collbench

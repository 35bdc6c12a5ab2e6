#include "collectives/algorithms/trees/tree.hpp"

#include <algorithm>

namespace collbench {

std::vector<Rank> Tree::top_down() const {
  std::vector<Rank> order{root_};
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::vector<Rank>& below = children(order[i]);
    order.insert(order.end(), below.begin(), below.end());
  }
  return order;
}

bool Tree::keeps_rank_order() const {
  struct Subtree {
    Rank lowest;
    Rank highest;
    int size;
  };
  std::vector<Subtree> subtrees(ranks());
  const std::vector<Rank> order = top_down();
  for (auto rank = order.rbegin(); rank != order.rend(); ++rank) {
    Subtree& subtree = subtrees[*rank] = {*rank, *rank, 1};
    for (const Rank child : children(*rank)) {
      subtree.lowest = std::min(subtree.lowest, subtrees[child].lowest);
      subtree.highest = std::max(subtree.highest, subtrees[child].highest);
      subtree.size += subtrees[child].size;
    }
    if (subtree.highest - subtree.lowest + 1 != subtree.size) {
      return false;
    }
  }
  return true;
}

}  // namespace collbench

#pragma once

#include <vector>

#include "collectives/base/units.hpp"

namespace collbench {

// Who talks to whom. Children are listed in the order in which data going down reaches them;
// data going up is taken in the reverse order.
class Tree {
 public:
  Tree(int ranks, Rank root) : root_{root}, parents_(ranks, no_rank), children_(ranks) {}

  // Makes `child` the last child of `parent`.
  void attach(Rank child, Rank parent) {
    parents_[child] = parent;
    children_[parent].push_back(child);
  }

  int ranks() const { return static_cast<int>(parents_.size()); }
  Rank root() const { return root_; }
  Rank parent(Rank rank) const { return parents_[rank]; }
  const std::vector<Rank>& children(Rank rank) const { return children_[rank]; }

  // All ranks, parents before their children.
  std::vector<Rank> top_down() const;
  // Whether every subtree is a run of consecutive ranks, as a non-commutative reduction needs.
  bool keeps_rank_order() const;

 private:
  Rank root_;
  std::vector<Rank> parents_;
  std::vector<std::vector<Rank>> children_;
};

}  // namespace collbench

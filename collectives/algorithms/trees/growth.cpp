#include "collectives/algorithms/trees/growth.hpp"

#include <algorithm>

namespace collbench {
namespace {

struct Correction {
  // Spans are planned at this share of their length. Longer ones flatten the tree.
  std::int64_t stretch_percent = 100;
  // The share of the ranks, in sixteenths, that goes fastest first; the rest go slowest first.
  int leading_sixteenths = 16;
  // If set, the root takes this many children almost at once and no more, which evens out their
  // subtrees. A slow root would otherwise wait for one huge message.
  int root_children = unlimited_children;

  bool operator==(const Correction&) const = default;
};

// The last is enough for a flat tree of any size.
constexpr std::int64_t stretches_percent[] = {25, 50, 150, 250, 400, 800, 3200, 10'000'000};
constexpr int root_child_counts[] = {2, 3, 4, 6, 9, 14};
constexpr int leading_shares[] = {16, 12, 8, 6, 4, 3, 2, 1, 0};

class Search {
 public:
  Search(const std::vector<Rank>& order, const HopCost& cost, const TreeGrower& grow)
      : order_{order}, cost_{cost}, grow_{grow} {}

  void vary_stretch() {
    for (const std::int64_t percent : stretches_percent) {
      consider({percent, best_.leading_sixteenths, best_.root_children});
    }
  }

  void vary_order() {
    for (const int sixteenths : leading_shares) {
      consider({best_.stretch_percent, sixteenths, best_.root_children});
    }
  }

  void vary_root_children() {
    for (const int children : root_child_counts) {
      consider({.root_children = children});
    }
  }

  Tree best_tree() const { return tree_of(best_edges_, order_[0]); }

 private:
  void consider(Correction correction) {
    if (std::ranges::find(tried_, correction) != tried_.end()) {
      return;
    }
    tried_.push_back(correction);
    std::vector<Rank> order = order_;
    const auto leading = (std::ssize(order) - 1) * correction.leading_sixteenths / 16;
    std::reverse(order.begin() + 1 + leading, order.end());
    const bool root_hurries = correction.root_children != unlimited_children;
    const auto planned_cost = [&](Rank parent, Rank child, int members) {
      Hop hop = cost_(parent, child, members);
      hop.span = hop.span / 100 * correction.stretch_percent + hop.span % 100;
      if (root_hurries && parent == order_[0]) {
        // Ahead of even the fastest rank.
        hop.gap = cost_(order_[1], parent, members).gap / 2;
      }
      return hop;
    };
    Edges edges = grow_(order, correction.root_children, planned_cost);
    if (const Time time = tree_time(edges, cost_); time < best_time_) {
      best_time_ = time;
      best_edges_ = std::move(edges);
      best_ = correction;
    }
  }

  const std::vector<Rank>& order_;
  const HopCost& cost_;
  const TreeGrower& grow_;
  std::vector<Correction> tried_;
  Correction best_;
  Time best_time_ = Time::max();
  Edges best_edges_;
};

}  // namespace

Tree best_growth(const std::vector<Rank>& order, const HopCost& cost, const TreeGrower& grow) {
  Search search{order, cost, grow};
  search.vary_order();
  search.vary_stretch();
  search.vary_root_children();
  search.vary_order();
  return search.best_tree();
}

}  // namespace collbench

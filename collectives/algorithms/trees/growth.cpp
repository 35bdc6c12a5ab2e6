#include "collectives/algorithms/trees/growth.hpp"

#include <algorithm>

namespace collbench {
namespace {

struct Correction {
  // Spans are planned this much longer than they are, in percent, which flattens the tree.
  std::int64_t stretch_percent = 100;
  // The share of the ranks, in sixteenths, that goes fastest first; the rest go slowest first.
  int leading_sixteenths = 16;

  bool operator==(const Correction&) const = default;
};

// The last is enough for a flat tree of any size.
constexpr std::int64_t stretches_percent[] = {25, 50, 150, 250, 400, 800, 3200, 10'000'000};
constexpr int leading_shares[] = {16, 12, 8, 6, 4, 3, 2, 1, 0};

class Search {
 public:
  Search(const std::vector<Rank>& order, const HopCost& cost, const Growth& grow)
      : order_{order}, cost_{cost}, grow_{grow} {}

  void vary_stretch() {
    for (const std::int64_t percent : stretches_percent) {
      consider({percent, best_.leading_sixteenths});
    }
  }

  void vary_order() {
    for (const int sixteenths : leading_shares) {
      consider({best_.stretch_percent, sixteenths});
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
    Edges edges = grow_(order, [&](Rank parent, Rank child, int members) {
      const auto [gap, span] = cost_(parent, child, members);
      return Hop{gap, span / 100 * correction.stretch_percent + span % 100};
    });
    if (const Time time = tree_time(edges, cost_); time < best_time_) {
      best_time_ = time;
      best_edges_ = std::move(edges);
      best_ = correction;
    }
  }

  const std::vector<Rank>& order_;
  const HopCost& cost_;
  const Growth& grow_;
  std::vector<Correction> tried_;
  Correction best_;
  Time best_time_ = Time::max();
  Edges best_edges_;
};

}  // namespace

Tree best_growth(const std::vector<Rank>& order, const HopCost& cost, const Growth& grow) {
  Search search{order, cost, grow};
  search.vary_order();
  search.vary_stretch();
  search.vary_order();
  return search.best_tree();
}

}  // namespace collbench

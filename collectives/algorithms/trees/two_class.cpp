#include <algorithm>
#include <array>
#include <queue>
#include <stdexcept>

#include "collectives/algorithms/trees/growth.hpp"
#include "collectives/algorithms/trees/speed_aware.hpp"

namespace collbench {
namespace {

// Two classes and the root.
constexpr int kinds = 3;
constexpr int root_kind = 2;

// Parents are taken in order of time, and each comes back, as does its child, after a delay that
// depends on their kinds alone. So a plain queue for each delay stays sorted, and needs no heap.
class ParentQueues {
 public:
  using Parent = std::pair<Time, Rank>;

  void add_again(int kind, Parent parent) { queues_[kind].push(parent); }
  void add_child(int parent_kind, int kind, Parent child) {
    queues_[kinds * (1 + parent_kind) + kind].push(child);
  }

  Parent take_earliest() {
    auto& queue = *std::ranges::min_element(queues_, {}, [](const std::queue<Parent>& waiting) {
      return waiting.empty() ? Time::max() : waiting.front().first;
    });
    const Parent earliest = queue.front();
    queue.pop();
    return earliest;
  }

 private:
  std::array<std::queue<Parent>, kinds*(1 + kinds)> queues_;
};

Edges grow_by_class(const std::vector<Rank>& order, int max_root_children,
                    const std::vector<int>& kind_of, const std::vector<std::vector<Rank>>& classes,
                    const HopCost& cost) {
  Hop hops[kinds][kinds];
  for (const std::vector<Rank>& children : classes) {
    const Rank child = children.back();
    for (const Rank parent : {classes.front().front(), classes.back().front(), order[0]}) {
      // The only rank of a class never serves its own class, but still needs a gap.
      hops[kind_of[parent]][kind_of[child]] = cost(parent, parent == child ? order[0] : child, 1);
    }
  }
  Edges edges;
  ParentQueues parents;
  parents.add_again(root_kind, {hops[root_kind][0].gap, order[0]});
  for (auto child = order.begin() + 1; child != order.end(); ++child) {
    const auto [done, parent] = parents.take_earliest();
    edges.push_back({parent, *child});
    const int above = kind_of[parent];
    const int below = kind_of[*child];
    const Time gap = hops[above][0].gap;
    if (above != root_kind || --max_root_children > 0) {
      parents.add_again(above, {done + gap, parent});
    }
    parents.add_child(above, below,
                      {done - gap + hops[above][below].span + hops[below][0].gap, *child});
  }
  return edges;
}

}  // namespace

Tree two_class_tree(Rank root, const std::vector<std::vector<Rank>>& classes, const HopCost& cost) {
  if (classes.size() > 2) {
    throw std::logic_error("two_class_tree takes at most two classes");
  }
  std::vector<Rank> order{root};
  for (const std::vector<Rank>& members : classes) {
    order.insert(order.end(), members.begin(), members.end());
  }
  std::vector<int> kind_of(order.size(), root_kind);
  for (int kind = 0; kind < std::ssize(classes); ++kind) {
    for (const Rank member : classes[kind]) {
      kind_of[member] = kind;
    }
  }
  return best_growth(
      order, cost,
      [&](const std::vector<Rank>& varied, int max_root_children, const HopCost& planned) {
        return grow_by_class(varied, max_root_children, kind_of, classes, planned);
      });
}

}  // namespace collbench

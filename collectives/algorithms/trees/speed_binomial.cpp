#include <algorithm>

#include "collectives/algorithms/trees/regular.hpp"
#include "collectives/algorithms/trees/speed_aware.hpp"

namespace collbench {

Tree speed_ordered_binomial(const std::vector<Rank>& order) {
  const int ranks = static_cast<int>(order.size());
  const Tree shape = knomial_tree(ranks, 0, 2);
  std::vector<Rank> places = shape.top_down();
  std::vector<int> members(ranks, 1);
  for (int i = ranks - 1; i > 0; --i) {
    members[shape.parent(places[i])] += members[places[i]];
  }
  std::ranges::stable_sort(places, std::greater{}, [&](Rank place) { return members[place]; });

  std::vector<Rank> holder(ranks);
  for (int i = 0; i < ranks; ++i) {
    holder[places[i]] = order[i];
  }
  Tree tree{ranks, order[0]};
  for (const Rank place : places) {
    for (const Rank below : shape.children(place)) {
      tree.attach(holder[below], holder[place]);
    }
  }
  return tree;
}

}  // namespace collbench

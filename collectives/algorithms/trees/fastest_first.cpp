#include <queue>

#include "collectives/algorithms/trees/growth.hpp"
#include "collectives/algorithms/trees/speed_aware.hpp"

namespace collbench {

Edges grow_earliest_first(const std::vector<Rank>& order, int max_root_children,
                          const HopCost& cost) {
  // When a rank would finish its next send, and its place in the order.
  using Sender = std::pair<Time, std::size_t>;
  std::priority_queue<Sender, std::vector<Sender>, std::greater<>> senders;
  std::vector<Time> free_at(order.size());
  Edges edges;
  senders.emplace(Time::zero(), 0);
  for (std::size_t next = 1; next < order.size(); ++next) {
    const std::size_t sender = senders.top().second;
    senders.pop();
    edges.push_back({order[sender], order[next]});
    const auto [gap, span] = cost(order[sender], order[next], 1);
    free_at[next] = free_at[sender] + span;
    free_at[sender] += gap;
    if (sender != 0 || --max_root_children > 0) {
      senders.emplace(free_at[sender] + gap, sender);
    }
    if (next + 1 < order.size()) {
      senders.emplace(free_at[next] + cost(order[next], order[next + 1], 1).gap, next);
    }
  }
  return edges;
}

Tree fastest_node_first(const std::vector<Rank>& order, const HopCost& cost) {
  return tree_of(grow_earliest_first(order, unlimited_children, cost), order[0]);
}

Tree logp_tree(int ranks, Rank root, Hop hop) {
  std::vector<Rank> order(ranks);
  for (int place = 0; place < ranks; ++place) {
    order[place] = (root + place) % ranks;
  }
  return fastest_node_first(order, [hop](Rank, Rank, int) { return hop; });
}

Tree greedy_tree(const std::vector<Rank>& order, const HopCost& cost) {
  return best_growth(order, cost, grow_earliest_first);
}

}  // namespace collbench

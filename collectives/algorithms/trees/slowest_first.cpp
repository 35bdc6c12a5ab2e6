#include <queue>

#include "collectives/algorithms/trees/speed_aware.hpp"

namespace collbench {

// Each message joins two partial results into one. Going forward fixes when, and who sends; going
// back from the root, which holds the last result, then shows who must have received.
Tree slowest_node_first(const std::vector<Rank>& order, const HopCost& cost) {
  const int ranks = static_cast<int>(order.size());
  struct Join {
    Rank sender;
    int sent;
    int kept;
  };
  // Partial results are numbered: the ranks' inputs, then one for each join.
  using Partial = std::pair<Time, int>;
  std::priority_queue<Partial, std::vector<Partial>, std::greater<>> ready;
  for (int input = 0; input < ranks; ++input) {
    ready.emplace(Time::zero(), input);
  }
  std::vector<Join> joins;
  for (int place = ranks - 1; place > 0; --place) {
    const int sent = ready.top().second;
    ready.pop();
    const auto [start, kept] = ready.top();
    ready.pop();
    // The receiver is not known yet. It sends later, so it is a faster rank.
    const Time span = cost(order[place / 2], order[place], 1).span;
    ready.emplace(start + span, ranks + joins.size());
    joins.push_back({order[place], sent, kept});
  }

  Tree tree{ranks, order[0]};
  std::vector<Rank> holder(ranks + joins.size(), order[0]);
  for (int join = ranks - 2; join >= 0; --join) {
    const auto [sender, sent, kept] = joins[join];
    holder[sent] = sender;
    holder[kept] = holder[ranks + join];
    tree.attach(sender, holder[kept]);
  }
  return tree;
}

}  // namespace collbench

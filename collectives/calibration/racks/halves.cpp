#include "collectives/calibration/racks/halves.hpp"

#include <algorithm>
#include <numeric>

namespace collbench {
namespace {

// An even number of racks is covered by 2.
constexpr int rack_counts[] = {2, 3, 5, 7};
constexpr int consecutive_ways = 2;
constexpr int dealt_ways = std::size(rack_counts);
constexpr int max_random_ways = 24;
constexpr int quick_random_ways = 4;

}  // namespace

int halves_to_try(int nodes, Effort effort) {
  return consecutive_ways + dealt_ways + 1 +
         std::min(nodes, effort == Effort::quick ? quick_random_ways : max_random_ways);
}

Halves choose_halves(int way, const Topology& tree, Random& random) {
  const int nodes = tree.nodes();
  Nodes order(nodes);
  std::iota(order.begin(), order.end(), 0);
  std::ptrdiff_t senders = nodes / 2;
  if (way < consecutive_ways) {
    std::rotate(order.begin(), order.begin() + way * nodes / 4, order.end());
  } else if (way < consecutive_ways + dealt_ways) {
    const int racks = rack_counts[way - consecutive_ways];
    std::ranges::stable_sort(order, {}, [&](int node) { return node % racks; });
    senders = std::ranges::count_if(order, [&](int node) { return node % racks < racks / 2; });
  } else {
    random.shuffle(order);
    if (way % 4 == (consecutive_ways + dealt_ways) % 4 && tree.has_uplinks()) {
      senders = std::stable_partition(order.begin(), order.end(),
                                      [&](int node) { return tree[node].parent == no_link; }) -
                order.begin();
      senders = senders == 0 ? nodes / 2 : senders;
    }
  }
  Halves halves{{order.begin(), order.begin() + senders}, {order.begin() + senders, order.end()}};
  // Under a limit on the load only the first senders get a flow.
  std::rotate(halves.senders.begin(), halves.senders.begin() + random.below(senders),
              halves.senders.end());
  random.shuffle(halves.receivers);
  return halves;
}

}  // namespace collbench

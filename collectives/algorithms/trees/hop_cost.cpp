#include "collectives/algorithms/trees/hop_cost.hpp"

#include <algorithm>

namespace collbench {
namespace {

// A rank's CPU and its link work side by side, so the slower of the two sets the gap.
Time gap_at(const Platform& platform, Rank parent, Rank child, Bytes size, Time cpu) {
  return std::max(cpu, platform.share_node(parent, child) ? platform.within_node.rate.time_for(size)
                                                          : platform[parent].wire_time(size));
}

}  // namespace

Hop upward_hop(const Platform& platform, Rank parent, Rank child, Bytes size, Time work) {
  return {gap_at(platform, parent, child, size, platform[parent].receive_overhead + work),
          platform.message_time(child, parent, size) + work};
}

HopCost broadcast_cost(const Platform& platform, Bytes size) {
  return [&platform, size](Rank parent, Rank child, int) {
    return Hop{gap_at(platform, parent, child, size, platform[parent].send_overhead),
               platform.message_time(parent, child, size)};
  };
}

HopCost reduce_cost(const Platform& platform, Bytes size) {
  return [&platform, size](Rank parent, Rank child, int) {
    return upward_hop(platform, parent, child, size, platform[parent].combine.time_for(size));
  };
}

HopCost gather_cost(const Platform& platform, Rank root, Bytes block) {
  return [&platform, root, block](Rank parent, Rank child, int members) {
    const Bytes size = members * block;
    const Bytes reordered = parent == root && members > 1 ? size : 0;
    return upward_hop(platform, parent, child, size, platform.within_node.rate.time_for(reordered));
  };
}

HopCost scatter_cost(const Platform& platform, Bytes block) {
  return [&platform, block](Rank parent, Rank child, int members) {
    const Bytes size = members * block;
    const Time packing = platform.within_node.rate.time_for(members > 1 ? size : 0);
    return Hop{gap_at(platform, parent, child, size, platform[parent].send_overhead + packing),
               packing + platform.message_time(parent, child, size)};
  };
}

Tree tree_of(const Edges& edges, Rank root) {
  Tree tree{static_cast<int>(edges.size()) + 1, root};
  for (const auto [parent, child] : edges) {
    tree.attach(child, parent);
  }
  return tree;
}

Time tree_time(const Edges& edges, const HopCost& cost) {
  std::vector<Time> times(edges.size() + 1);
  std::vector<int> members(edges.size() + 1, 1);
  Time whole{};
  for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) {
    const auto [parent, child] = *edge;
    const auto [gap, span] = cost(parent, child, members[child]);
    whole = times[parent] = std::max(gap + times[parent], span + times[child]);
    members[parent] += members[child];
  }
  return whole;
}

Time tree_time(const Tree& tree, const HopCost& cost) {
  Edges edges;
  for (const Rank parent : tree.top_down()) {
    for (const Rank child : tree.children(parent)) {
      edges.push_back({parent, child});
    }
  }
  return tree_time(edges, cost);
}

}  // namespace collbench

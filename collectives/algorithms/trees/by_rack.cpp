#include "collectives/algorithms/trees/by_rack.hpp"

#include <algorithm>
#include <map>

#include "collectives/model/platform/topology.hpp"

namespace collbench {

Tree tree_by_rack(const Platform& platform, const std::vector<Rank>& order,
                  const TreeBuilder& build) {
  const Topology topology{platform};
  if (!topology.has_uplinks()) {
    return build(platform, order[0]);
  }
  // By uplink, higher switches first. The first rank to reach a switch goes on to the next above.
  std::map<LinkId, std::vector<Rank>, std::greater<>> at_switch;
  const LinkId top = topology.link_count();
  for (const Rank rank : order) {
    bool leads = true;
    for (LinkId link = topology.node_of(rank); leads && link != no_link;) {
      link = topology[link].parent;
      std::vector<Rank>& members = at_switch[link == no_link ? top : link];
      leads = members.empty();
      members.push_back(rank);
    }
  }
  Tree tree{platform.ranks(), order[0]};
  for (const auto& [uplink, members] : at_switch) {
    const Tree part = build(platform.subset(members), 0);
    for (const Rank parent : part.top_down()) {
      for (const Rank child : part.children(parent)) {
        tree.attach(members[child], members[parent]);
      }
    }
  }
  return tree;
}

}  // namespace collbench

#include "collectives/model/groups.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "collectives/model/platform/topology.hpp"

namespace collbench {
namespace {

// By link, the groups that have ranks on both its sides, but at least one.
std::vector<int> count_sharers(const Topology& topology,
                               const std::vector<std::vector<Rank>>& groups) {
  std::vector<int> sharers(topology.link_count());
  for (const std::vector<Rank>& members : groups) {
    std::map<LinkId, std::size_t> below;
    for (const Rank member : members) {
      for (LinkId link = topology.node_of(member); link != no_link; link = topology[link].parent) {
        ++below[link];
      }
    }
    for (const auto& [link, count] : below) {
      sharers[link] += count < members.size() ? 1 : 0;
    }
  }
  std::ranges::replace(sharers, 0, 1);
  return sharers;
}

}  // namespace

Group whole_group(const Problem& problem) {
  Group group{problem, std::vector<Rank>(problem.ranks)};
  std::iota(group.members.begin(), group.members.end(), 0);
  return group;
}

Platform with_shared_links(Platform platform, const std::vector<std::vector<Rank>>& groups) {
  const Topology topology{platform};
  const std::vector<int> sharers = count_sharers(topology, groups);
  const auto part_of = [&](Rate rate, LinkId link) {
    return Rate{divide_up(rate.bytes_per_second, sharers[link])};
  };
  for (RankSpeed& speed : platform.speeds) {
    speed.link = part_of(speed.link, speed.node);
  }
  for (LinkId link = topology.nodes(); link < topology.link_count(); ++link) {
    platform.racks[topology.rack_of(link)].uplink = part_of(topology[link].rate, link);
  }
  const std::size_t ranks = platform.speeds.size();
  for (std::size_t pair = 0; pair < platform.pairs.size(); ++pair) {
    Rate& rate = platform.pairs[pair].rate;
    topology.each_port(platform.speeds[pair / ranks].node, platform.speeds[pair % ranks].node,
                       [&](PortId port) {
                         if (const LinkId link = link_of_port(port); sharers[link] > 1) {
                           rate = std::min(rate, part_of(topology[link].rate, link));
                         }
                       });
  }
  // A platform has one figure for all its ports, so the busiest decides.
  const int most = std::ranges::max(sharers);
  platform.burst /= most;
  if (platform.port_queue) {
    platform.port_queue = divide_up(*platform.port_queue, most);
  }
  return platform;
}

}  // namespace collbench

#include "collectives/algorithms/trees/leader_groups.hpp"

#include <algorithm>
#include <map>

#include "collectives/algorithms/trees/ranking.hpp"
#include "collectives/model/platform/topology.hpp"

namespace collbench {
namespace {

std::vector<Rank> all_by_speed(const Platform& platform, Bytes size) {
  return root_then_fastest(platform, fastest_rank(platform, size, 0), size);
}

// By link, at the lowest level of the network that joins a good part of these ranks.
std::map<LinkId, std::vector<Rank>> neighbourhoods(const Topology& topology,
                                                   const std::vector<Rank>& ranks) {
  std::vector<LinkId> links;
  std::ranges::transform(ranks, std::back_inserter(links),
                         [&](Rank rank) { return topology.node_of(rank); });
  for (;;) {
    std::map<LinkId, std::vector<Rank>> below;
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      below[links[i]].push_back(ranks[i]);
      links[i] = links[i] == no_link ? no_link : topology[links[i]].parent;
    }
    if (below.size() == 1 || 3 * below.size() <= 2 * ranks.size()) {
      return below;
    }
  }
}

// The ranks are dealt out in turn, so that the fastest each get a group to lead.
std::vector<RankGroup> groups_among(const Topology& topology,
                                    const std::vector<Rank>& fastest_first, std::int64_t fanout) {
  std::vector<RankGroup> groups;
  for (const auto& [link, near] : neighbourhoods(topology, fastest_first)) {
    const std::size_t first = groups.size();
    const std::size_t count = divide_up(std::ssize(near), fanout + 1);
    groups.resize(first + count);
    for (std::size_t i = 0; i < near.size(); ++i) {
      groups[first + i % count].push_back(near[i]);
    }
  }
  return groups;
}

}  // namespace

std::vector<RankGroup> leader_groups(const Platform& platform, Bytes size, std::int64_t fanout) {
  return groups_among(Topology{platform}, all_by_speed(platform, size), fanout);
}

LeaderForest leader_forest(const Platform& platform, Bytes size, std::int64_t fanout) {
  const Topology topology{platform};
  std::vector<Rank> leaders = all_by_speed(platform, size);
  std::vector<bool> is_led(platform.ranks());
  std::vector<std::pair<Rank, Rank>> edges;
  for (auto groups = groups_among(topology, leaders, fanout); groups.size() > 1;
       groups = groups_among(topology, leaders, fanout)) {
    for (const RankGroup& group : groups) {
      for (std::size_t i = 1; i < group.size(); ++i) {
        edges.emplace_back(group[i], group[0]);
        is_led[group[i]] = true;
      }
    }
    std::erase_if(leaders, [&](Rank rank) { return is_led[rank]; });
  }
  // The last edges made have the most ranks below them, so data going down takes them first.
  Tree trees{platform.ranks(), leaders[0]};
  for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) {
    trees.attach(edge->first, edge->second);
  }
  return {std::move(trees), std::move(leaders)};
}

}  // namespace collbench

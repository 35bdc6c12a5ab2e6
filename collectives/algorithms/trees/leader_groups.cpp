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

// By link, at the lowest level of the network where at most `max_links` have any of these ranks.
std::map<LinkId, std::vector<Rank>> neighbourhoods(const Topology& topology,
                                                   const std::vector<Rank>& ranks,
                                                   std::size_t max_links) {
  std::vector<LinkId> links;
  std::ranges::transform(ranks, std::back_inserter(links),
                         [&](Rank rank) { return topology.node_of(rank); });
  for (;;) {
    std::map<LinkId, std::vector<Rank>> below;
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      below[links[i]].push_back(ranks[i]);
      links[i] = links[i] == no_link ? no_link : topology[links[i]].parent;
    }
    if (below.size() <= std::max<std::size_t>(max_links, 1)) {
      return below;
    }
  }
}

// The ranks are dealt out in turn, so that the fastest each get a group to lead.
std::vector<RankGroup> groups_among(const Topology& topology,
                                    const std::vector<Rank>& fastest_first, std::int64_t fanout,
                                    std::size_t max_links) {
  std::vector<RankGroup> groups;
  for (const auto& [link, near] : neighbourhoods(topology, fastest_first, max_links)) {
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
  // A level that joins only a few ranks would leave nearly all to lead themselves.
  const int max_links = platform.ranks() * 2 / 3;
  return groups_among(Topology{platform}, all_by_speed(platform, size), fanout, max_links);
}

LeaderForest leader_forest(const Platform& platform, Bytes size, std::int64_t fanout) {
  const Topology topology{platform};
  std::vector<Rank> leaders = all_by_speed(platform, size);
  std::vector<bool> is_led(platform.ranks());
  std::vector<std::pair<Rank, Rank>> edges;
  const auto next_level = [&] {
    return groups_among(topology, leaders, fanout, leaders.size() - 1);
  };
  for (auto groups = next_level(); groups.size() > 1; groups = next_level()) {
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

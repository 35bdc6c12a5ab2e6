#include "collectives/algorithms/trees/stations.hpp"

#include <algorithm>

#include "collectives/model/nodes.hpp"

namespace collbench {
namespace {

constexpr int link_noise_percent = 10;
constexpr int combine_noise_percent = 90;

// Gives each group of near-equal rates its median.
void smooth(std::vector<Station>& stations, Rate RankSpeed::*field, int noise_percent) {
  std::vector<Rate*> rates;
  for (Station& station : stations) {
    rates.push_back(&(station.speed.*field));
  }
  std::ranges::sort(rates, {}, [](const Rate* rate) { return *rate; });
  for (auto first = rates.begin(); first != rates.end();) {
    const Rate limit{(*first)->bytes_per_second * (100 + noise_percent) / 100};
    const auto end = std::find_if(first, rates.end(), [&](Rate* rate) { return *rate > limit; });
    const Rate median = *first[(end - first) / 2];
    for (; first != end; ++first) {
      **first = median;
    }
  }
}

}  // namespace

std::vector<Station> stations_of(const Platform& platform, Rank root) {
  std::vector<Station> stations;
  if (platform.nodes() == 1) {
    for (Rank rank = 0; rank < platform.ranks(); ++rank) {
      RankSpeed& speed = stations.emplace_back(Station{{rank}, platform[rank]}).speed;
      speed.link = platform.within_node.rate;
      speed.latency = platform.within_node.latency / 2;
    }
  } else {
    for (auto& [ranks, link] : nodes_of(platform)) {
      if (platform.share_node(ranks.front(), root)) {
        std::rotate(ranks.begin(), std::ranges::find(ranks, root), ranks.end());
      }
      const Rank leader = ranks.front();
      stations.emplace_back(Station{std::move(ranks), platform[leader]}).speed.link = link;
    }
  }
  smooth(stations, &RankSpeed::link, link_noise_percent);
  smooth(stations, &RankSpeed::combine, combine_noise_percent);
  return stations;
}

void attach_members(Tree& tree, const std::vector<Station>& stations, Tree (*shape)(int)) {
  for (const Station& station : stations) {
    if (station.ranks.size() == 1) {
      continue;
    }
    const Tree local = shape(static_cast<int>(station.ranks.size()));
    for (Rank parent = 0; parent < local.ranks(); ++parent) {
      for (const Rank child : local.children(parent)) {
        tree.attach(station.ranks[child], station.ranks[parent]);
      }
    }
  }
}

}  // namespace collbench

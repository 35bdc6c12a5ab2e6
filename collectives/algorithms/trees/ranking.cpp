#include "collectives/algorithms/trees/ranking.hpp"

#include <algorithm>

#include "collectives/model/platform/simplified.hpp"

namespace collbench {
namespace {

Time relay_time(const RankSpeed& speed, Bytes size, Bytes combined) {
  return speed.receive_overhead + speed.send_overhead +
         2 * (speed.latency + speed.wire_time(size)) + speed.combine.time_for(combined);
}

}  // namespace

std::vector<Rank> root_then_fastest(const Platform& platform, Rank root, Bytes size,
                                    Bytes combined) {
  std::vector<std::pair<Time, Rank>> ranked;
  for (Rank rank = 0; rank < platform.ranks(); ++rank) {
    if (rank != root) {
      ranked.emplace_back(relay_time(platform[rank], size, combined), rank);
    }
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<Rank> order{root};
  for (const auto& [time, rank] : ranked) {
    order.push_back(rank);
  }
  return order;
}

Rank fastest_rank(const Platform& platform, Bytes size, Bytes combined) {
  const auto fastest = std::ranges::min_element(platform.speeds, {}, [&](const RankSpeed& speed) {
    return relay_time(speed, size, combined);
  });
  return static_cast<Rank>(fastest - platform.speeds.begin());
}

ClassMedianPlatform level_classes(const Platform& platform, Rank root, Bytes size, Bytes combined,
                                  std::size_t max_classes) {
  Platform even{.speeds = platform.speeds, .within_node = platform.within_node};
  for (RankSpeed& speed : even.speeds) {
    speed.rack = no_rack;
  }
  if (platform.nodes() > 1) {
    for (Rank rank = 0; rank < even.ranks(); ++rank) {
      even.speeds[rank].node = rank;
    }
  }
  std::vector<std::vector<Rank>> classes = speed_classes(platform);
  for (std::vector<Rank>& members : classes) {
    give_median_speeds(even, members);
    std::erase(members, root);
  }
  std::erase(classes, std::vector<Rank>{});
  const auto time_of = [&](const std::vector<Rank>& members) {
    return relay_time(even[members[0]], size, combined);
  };
  std::ranges::stable_sort(classes, {}, time_of);

  while (classes.size() > max_classes) {
    const auto step_to = [&](auto slower) {
      return time_of(*slower) * 1000 / std::max(time_of(slower[-1]), Time{1});
    };
    auto nearest = classes.begin() + 1;
    for (auto slower = nearest; slower != classes.end(); ++slower) {
      nearest = step_to(slower) < step_to(nearest) ? slower : nearest;
    }
    nearest[-1].insert(nearest[-1].end(), nearest->begin(), nearest->end());
    give_median_speeds(even, nearest[-1]);
    classes.erase(nearest);
  }
  return {std::move(even), std::move(classes)};
}

}  // namespace collbench

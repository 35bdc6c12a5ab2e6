#pragma once

#include <vector>

#include "collectives/model/platform/platform.hpp"

namespace collbench {

// Each list is repeated, over the nodes or over the racks. Rates are in Mbit/s.
inline Platform racked_platform(int nodes, const std::vector<double>& links,
                                const std::vector<int>& racks, const std::vector<double>& uplinks,
                                int ranks_per_node = 1) {
  Platform platform = nominal_platform(nodes * ranks_per_node);
  for (Rank rank = 0; rank < platform.ranks(); ++rank) {
    RankSpeed& speed = platform.speeds[rank];
    speed.node = rank / ranks_per_node;
    speed.link = Rate::of_mbit(links[speed.node % links.size()]);
    speed.rack = racks[speed.node % racks.size()];
    while (std::ssize(platform.racks) <= speed.rack) {
      platform.racks.push_back({Rate::of_mbit(uplinks[platform.racks.size() % uplinks.size()])});
    }
  }
  return platform;
}

inline Platform thin_racks() {
  return racked_platform(16, {200}, {0, 1, 2, 3}, {50});
}

}  // namespace collbench

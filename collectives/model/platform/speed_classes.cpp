#include <algorithm>
#include <numeric>

#include "collectives/model/platform/platform.hpp"

namespace collbench {
namespace {

using Groups = std::vector<std::vector<Rank>>;

// A link's rate is measured to a few percent. CPU times move far more, with caches and with
// whatever shares the core, so only a large step in them marks another kind of node.
constexpr int link_tolerance_percent = 15;
constexpr int cpu_tolerance_percent = 90;

// Orders each group by cost and starts a new one where the cost leaves its first member's behind.
template <class Cost>
Groups split_by(Groups groups, int tolerance_percent, Cost cost) {
  Groups finer;
  for (std::vector<Rank>& group : groups) {
    std::ranges::stable_sort(group, {}, cost);
    finer.emplace_back();
    for (const Rank rank : group) {
      if (!finer.back().empty() &&
          cost(rank) * 100 > cost(finer.back().front()) * (100 + tolerance_percent)) {
        finer.emplace_back();
      }
      finer.back().push_back(rank);
    }
  }
  return finer;
}

}  // namespace

std::vector<std::vector<Rank>> speed_classes(const Platform& platform) {
  Groups groups{std::vector<Rank>(platform.ranks())};
  std::iota(groups[0].begin(), groups[0].end(), 0);
  groups = split_by(groups, link_tolerance_percent,
                    [&](Rank rank) { return platform[rank].link.time_for(MiB); });
  groups = split_by(groups, cpu_tolerance_percent, [&](Rank rank) {
    return platform[rank].send_overhead + platform[rank].receive_overhead;
  });
  groups = split_by(groups, cpu_tolerance_percent,
                    [&](Rank rank) { return platform[rank].combine.time_for(MiB); });
  for (std::vector<Rank>& group : groups) {
    std::ranges::sort(group);
  }
  return groups;
}

}  // namespace collbench

#include "collectives/calibration/racks/network_map.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "collectives/model/platform/topology.hpp"

namespace collbench {
namespace {

struct Branch {
  int cut = no_rack;
  // The most uplinks between the top switch and a node of the branch.
  int depth = 0;
};

// The two deepest branches of the top switch.
std::pair<Branch, Branch> deepest_branches(const NetworkMap& map) {
  const Topology tree = map.topology();
  std::vector<int> depths(tree.link_count());
  std::vector<Branch> branches(2);
  for (LinkId link = tree.nodes(); link < tree.link_count(); ++link) {
    ++depths[link];
    if (const LinkId parent = tree[link].parent; parent != no_link) {
      depths[parent] = std::max(depths[parent], depths[link]);
    } else {
      branches.push_back({tree.rack_of(link), depths[link]});
    }
  }
  std::ranges::stable_sort(branches, std::greater{}, &Branch::depth);
  return {branches[0], branches[1]};
}

}  // namespace

Nodes NetworkMap::all_but(const Nodes& ascending) const {
  Nodes others;
  auto next = ascending.begin();
  for (int node = 0; node < nodes(); ++node) {
    if (next != ascending.end() && *next == node) {
      ++next;
    } else {
      others.push_back(node);
    }
  }
  return others;
}

std::optional<std::size_t> NetworkMap::add(Cut cut) {
  const int size = static_cast<int>(cut.nodes.size());
  if (std::min(size, nodes() - size) < 2) {
    return std::nullopt;
  }
  if (2 * size > nodes() || (2 * size == nodes() && cut.nodes[0] != 0)) {
    cut.nodes = all_but(cut.nodes);
  }
  for (Cut& known : cuts) {
    if (known.nodes == cut.nodes) {
      known = cut;
      return &known - cuts.data();
    }
    Nodes common;
    std::ranges::set_intersection(known.nodes, cut.nodes, std::back_inserter(common));
    if (!common.empty() && common.size() < std::min(known.nodes.size(), cut.nodes.size())) {
      return std::nullopt;
    }
  }
  cuts.push_back(cut);
  return cuts.size() - 1;
}

Topology NetworkMap::topology() const {
  return Topology{with_links(nominal_platform(nodes()), *this)};
}

NetworkMap map_of(const Platform& platform) {
  NetworkMap map{.fits_a_tree = platform.fits_a_tree};
  for (const Rack& rack : platform.racks) {
    map.cuts.push_back({.mbit = rack.uplink.mbit()});
  }
  const Topology topology{platform};
  for (LinkId node = 0; node < topology.nodes(); ++node) {
    for (int rack = platform[topology.ranks_on(node)[0]].rack; rack != no_rack;
         rack = platform.racks[rack].parent) {
      map.cuts[rack].nodes.push_back(map.nodes());
    }
    map.node_mbit.push_back(topology[node].rate.mbit());
  }
  return map;
}

Platform with_links(Platform platform, const NetworkMap& map) {
  std::vector<int> largest_first(map.cuts.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater{},
                           [&](int cut) { return map.cuts[cut].nodes.size(); });
  std::vector<int> rack_of(map.nodes(), no_rack);
  platform.racks.resize(map.cuts.size());
  for (const int rack : largest_first) {
    platform.racks[rack].uplink = Rate::of_mbit(map.cuts[rack].mbit);
    for (const int node : map.cuts[rack].nodes) {
      platform.racks[rack].parent = std::exchange(rack_of[node], rack);
    }
  }
  for (RankSpeed& speed : platform.speeds) {
    speed.link = Rate::of_mbit(map.node_mbit[speed.node]);
    speed.rack = rack_of[speed.node];
  }
  platform.fits_a_tree = map.fits_a_tree;
  return platform;
}

NetworkMap rooted_at_centre(NetworkMap map) {
  auto [deepest, second] = deepest_branches(map);
  while (deepest.depth > second.depth + 1) {
    map.cuts[deepest.cut].nodes = map.all_but(map.cuts[deepest.cut].nodes);
    std::tie(deepest, second) = deepest_branches(map);
  }
  if (deepest.depth > second.depth) {
    const Cut central = map.cuts[deepest.cut];
    const Nodes others = map.all_but(central.nodes);
    if (others.size() < 2 * central.nodes.size()) {
      map.cuts.push_back({others, central.mbit});
    }
  }
  std::ranges::sort(map.cuts, {}, [](const Cut& cut) {
    return std::pair{cut.nodes.front(), -std::ssize(cut.nodes)};
  });
  return map;
}

}  // namespace collbench

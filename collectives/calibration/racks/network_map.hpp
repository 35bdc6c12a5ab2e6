#pragma once

#include <optional>
#include <vector>

#include "collectives/model/platform/platform.hpp"
#include "collectives/model/platform/topology.hpp"

namespace collbench {

using Nodes = std::vector<int>;

// Stands for the rate of a link that is unknown, or is to be left out of account.
inline constexpr double unlimited_mbit = 1e9;

// An uplink, known by the nodes on one side of it.
struct Cut {
  // Ascending.
  Nodes nodes;
  double mbit = unlimited_mbit;
};

// What is known of a network's links. Of any two cuts, one holds the other or they share no node.
struct NetworkMap {
  std::vector<double> node_mbit;
  std::vector<Cut> cuts;
  bool fits_a_tree = true;

  int nodes() const { return static_cast<int>(node_mbit.size()); }
  Nodes all_but(const Nodes& ascending) const;
  // Keeps the smaller side, and replaces a cut that parts the same nodes. Gives its place, or
  // nothing if no tree has this cut beside the others or one side is a single node.
  std::optional<std::size_t> add(Cut cut);
  Topology topology() const;
};

// The racks keep their order as cuts, and the other way round.
NetworkMap map_of(const Platform& platform);
Platform with_links(Platform platform, const NetworkMap& map);

// Traffic does not show which switch is the top one. This takes the most central, and orders the
// cuts by their lowest nodes. A central link between two like halves becomes an uplink of each.
NetworkMap rooted_at_centre(NetworkMap map);

}  // namespace collbench

#pragma once

#include <span>
#include <vector>

#include "collectives/model/platform/platform.hpp"

namespace collbench {

// Node n's own link is number n. The racks' uplinks follow, each after all links below it.
using LinkId = int;
// Stands for the top switch, which has no link above it.
inline constexpr LinkId no_link = -1;

// From a node or a rack's switch up to the next switch. It has the same rate in both directions.
struct Link {
  Rate rate;
  Time latency{};
  // The uplink of the switch that it leads to.
  LinkId parent = no_link;
  int ranks_below = 0;
};

// One direction of a link: 2 * link going up, and one more going down.
using PortId = int;
constexpr PortId up_port(LinkId link) {
  return 2 * link;
}
constexpr PortId down_port(LinkId link) {
  return 2 * link + 1;
}
constexpr LinkId link_of_port(PortId port) {
  return port / 2;
}
constexpr bool is_down_port(PortId port) {
  return port % 2 == 1;
}

// The network as a tree of links, and the one route between any two nodes. One switch is the case
// without uplinks. Only links that lie between two of the platform's ranks are racks' uplinks here.
//
//            top switch
//          4 /        \ 5        uplinks
//       switch        switch
//      0 /   \ 1     2 /   \ 3   the nodes' links
class Topology {
 public:
  explicit Topology(const Platform& platform);

  int nodes() const { return static_cast<int>(ranks_on_.size()); }
  int link_count() const { return static_cast<int>(links_.size()); }
  int port_count() const { return 2 * link_count(); }
  bool has_uplinks() const { return link_count() > nodes(); }
  bool is_uplink(LinkId link) const { return link >= nodes(); }

  const Link& operator[](LinkId link) const { return links_[link]; }
  Rate rate_of_port(PortId port) const { return links_[link_of_port(port)].rate; }
  LinkId node_of(Rank rank) const { return node_of_[rank]; }
  // Ascending, but not always consecutive.
  const std::vector<Rank>& ranks_on(LinkId node) const { return ranks_on_[node]; }
  // The links that lead to the switch below this uplink, or to the top switch for no_link.
  const std::vector<LinkId>& children(LinkId uplink) const {
    return children_[uplink == no_link ? 0 : uplink - nodes() + 1];
  }
  bool is_below(LinkId link, LinkId above) const;
  Rank first_rank_below(LinkId link) const;
  LinkId slowest_link() const;
  // The platform's number for the rack of this uplink.
  int rack_of(LinkId uplink) const { return racks_[uplink - nodes()]; }

  // The ports between two nodes, in the order in which a message passes them.
  std::vector<PortId> route(LinkId from, LinkId to) const;
  // The same in no particular order, without allocating.
  template <class Visit>
  void each_port(LinkId from, LinkId to, Visit visit) const {
    while (from != to) {
      const bool climbs = to == no_link || (from != no_link && from < to);
      LinkId& lower = climbs ? from : to;
      visit(climbs ? up_port(lower) : down_port(lower));
      lower = links_[lower].parent;
    }
  }

 private:
  std::vector<Link> links_;
  std::vector<LinkId> node_of_;
  std::vector<std::vector<Rank>> ranks_on_;
  std::vector<std::vector<LinkId>> children_;
  std::vector<int> racks_;
};

// A path between two nodes, with the uplinks that lie on it.
Path with_uplinks(Path path, const Platform& platform, Rank from, Rank to);

// The platform without the racks that hold none of its ranks, or all. The others keep their order.
Platform without_idle_racks(Platform platform);

}  // namespace collbench

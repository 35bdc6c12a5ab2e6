#include "collectives/model/platform/topology.hpp"

#include <algorithm>
#include <numeric>

namespace collbench {
namespace {

int depth_of(const Platform& platform, int rack) {
  int depth = 0;
  for (; rack != no_rack; rack = platform.racks[rack].parent) {
    ++depth;
  }
  return depth;
}

// Those whose uplinks lie between two of the platform's ranks.
std::vector<int> racks_in_use(const Platform& platform) {
  std::vector<int> ranks_in(platform.racks.size());
  for (const RankSpeed& speed : platform.speeds) {
    for (int rack = speed.rack; rack != no_rack; rack = platform.racks[rack].parent) {
      ++ranks_in[rack];
    }
  }
  std::vector<int> used;
  for (int rack = 0; rack < std::ssize(ranks_in); ++rack) {
    if (ranks_in[rack] > 0 && ranks_in[rack] < platform.ranks()) {
      used.push_back(rack);
    }
  }
  return used;
}

// Gives these racks the numbers from `first` on, and all others no_rack.
auto renumbering(const Platform& platform, const std::vector<int>& kept, int first) {
  std::vector<int> numbers(platform.racks.size(), no_rack);
  for (const int rack : kept) {
    numbers[rack] = first++;
  }
  return [numbers](int rack) { return rack == no_rack ? no_rack : numbers[rack]; };
}

}  // namespace

Topology::Topology(const Platform& platform)
    : ranks_on_(platform.nodes()), racks_{racks_in_use(platform)} {
  static_assert(no_rack == no_link);
  std::ranges::stable_sort(racks_, std::greater{},
                           [&](int rack) { return depth_of(platform, rack); });
  const auto uplink_of = renumbering(platform, racks_, nodes());
  links_.resize(nodes());
  for (Rank rank = 0; rank < platform.ranks(); ++rank) {
    const RankSpeed& speed = platform[rank];
    Link& link = links_[speed.node];
    // The ranks of a node all measured the same link, and noise only lowers a rate.
    link = {std::max(link.rate, speed.link), link.ranks_below == 0 ? speed.latency : link.latency,
            uplink_of(speed.rack), link.ranks_below + 1};
    node_of_.push_back(speed.node);
    ranks_on_[speed.node].push_back(rank);
  }
  for (const int number : racks_) {
    const Rack& rack = platform.racks[number];
    links_.push_back({rack.uplink, rack.latency, uplink_of(rack.parent)});
  }
  children_.resize(racks_.size() + 1);
  for (LinkId link = 0; link < link_count(); ++link) {
    const LinkId parent = links_[link].parent;
    children_[parent == no_link ? 0 : parent - nodes() + 1].push_back(link);
    if (parent != no_link) {
      links_[parent].ranks_below += links_[link].ranks_below;
    }
  }
}

bool Topology::is_below(LinkId link, LinkId above) const {
  while (link != above && link != no_link) {
    link = links_[link].parent;
  }
  return link == above;
}

Rank Topology::first_rank_below(LinkId link) const {
  while (is_uplink(link)) {
    link = children(link).front();
  }
  return ranks_on_[link].front();
}

LinkId Topology::slowest_link() const {
  return static_cast<LinkId>(std::ranges::min_element(links_, {}, &Link::rate) - links_.begin());
}

std::vector<PortId> Topology::route(LinkId from, LinkId to) const {
  std::vector<PortId> ports;
  each_port(from, to, [&](PortId port) { ports.push_back(port); });
  std::ranges::sort(
      ports, {}, [&](PortId port) { return is_down_port(port) ? 2 * port_count() - port : port; });
  return ports;
}

Path with_uplinks(Path path, const Platform& platform, Rank from, Rank to) {
  int one = platform[from].rack;
  int other = platform[to].rack;
  while (one != other) {
    int& deeper = depth_of(platform, one) > depth_of(platform, other) ? one : other;
    const Rack& rack = platform.racks[deeper];
    path = {path.latency + rack.latency, std::min(path.rate, rack.uplink)};
    deeper = rack.parent;
  }
  return path;
}

Platform without_idle_racks(Platform platform) {
  const std::vector<int> used = racks_in_use(platform);
  const auto number_of = renumbering(platform, used, 0);
  std::vector<Rack> racks;
  for (const int rack : used) {
    racks.emplace_back(platform.racks[rack]).parent = number_of(platform.racks[rack].parent);
  }
  for (RankSpeed& speed : platform.speeds) {
    speed.rack = number_of(speed.rack);
  }
  platform.racks = std::move(racks);
  return platform;
}

}  // namespace collbench

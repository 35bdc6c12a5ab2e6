#include "collectives/model/platform/sample.hpp"

#include <algorithm>
#include <map>

#include "collectives/model/platform/topology.hpp"

namespace collbench {
namespace {

constexpr int max_ranks_of_a_node = 4;

// With fewer, a rack's nodes could hardly overload its uplink.
constexpr int min_nodes_of_a_rack = 8;

// Keeps every n-th rack in the nodes' order, the root's, and about `wanted` nodes at least.
void thin_out_racks(std::vector<LinkId>& nodes, const Topology& topology, LinkId roots_rack,
                    int wanted) {
  std::map<LinkId, int> place_of_rack;
  for (const LinkId node : nodes) {
    place_of_rack.try_emplace(topology[node].parent, place_of_rack.size());
  }
  const std::int64_t stride = std::max<std::int64_t>(
      1, std::min(std::ssize(place_of_rack) * min_nodes_of_a_rack, std::ssize(nodes) + 1) / wanted);
  std::erase_if(nodes, [&](LinkId node) {
    const LinkId rack = topology[node].parent;
    return rack != roots_rack && rack != no_link && place_of_rack[rack] % stride != 0;
  });
}

std::vector<Rank> sample_ranks(const Topology& topology, int ranks, Rank root, int max_ranks) {
  std::vector<LinkId> others;
  for (LinkId node = 0; node < topology.nodes(); ++node) {
    if (node != topology.node_of(root)) {
      others.push_back(node);
    }
  }
  std::ranges::stable_sort(others, {}, [&](LinkId node) {
    Rate narrowest = topology[node].rate;
    topology.each_port(node, no_link, [&](PortId port) {
      narrowest = std::min(narrowest, topology.rate_of_port(port));
    });
    return std::pair{narrowest, topology[node].parent};
  });
  const int each = std::min(max_ranks_of_a_node, ranks / topology.nodes());
  thin_out_racks(others, topology, topology[topology.node_of(root)].parent, max_ranks / each);
  const int wanted = std::min(static_cast<int>(others.size()) + 1, max_ranks / each);
  std::vector<Rank> sample = topology.ranks_on(topology.node_of(root));
  std::iter_swap(sample.begin(), std::ranges::find(sample, root));
  sample.resize(std::min<std::size_t>(each, sample.size()));
  for (int i = 0; i + 1 < wanted; ++i) {
    const std::vector<Rank>& on_node = topology.ranks_on(others[i * others.size() / (wanted - 1)]);
    std::copy_n(on_node.begin(), std::min<std::size_t>(each, on_node.size()),
                std::back_inserter(sample));
  }
  std::ranges::sort(sample);
  return sample;
}

// By link, the rates of these nodes' links that lie below it, added up.
std::vector<std::int64_t> rates_below(const Topology& topology, const std::vector<bool>& counts) {
  std::vector<std::int64_t> sums(topology.link_count());
  for (LinkId node = 0; node < topology.nodes(); ++node) {
    topology.each_port(node, no_link, [&](PortId port) {
      sums[link_of_port(port)] += counts[node] ? topology[node].rate.bytes_per_second : 0;
    });
  }
  return sums;
}

}  // namespace

PlatformSample sample_of(const Platform& platform, Rank root, int max_ranks) {
  const Topology topology{platform};
  const std::vector<Rank> ranks = sample_ranks(topology, platform.ranks(), root, max_ranks);
  std::vector<bool> is_sampled(topology.nodes());
  for (const Rank rank : ranks) {
    is_sampled[topology.node_of(rank)] = true;
  }
  const auto kept = rates_below(topology, is_sampled);
  const auto all = rates_below(topology, std::vector(topology.nodes(), true));
  Platform shrunk = platform;
  for (LinkId uplink = topology.nodes(); uplink < topology.link_count(); ++uplink) {
    const Rate rate = topology[uplink].rate;
    const Rate in_proportion{
        static_cast<std::int64_t>(__int128{rate.bytes_per_second} * kept[uplink] / all[uplink])};
    // A single flow must stay as fast as it was.
    const Rate one_node = topology[topology.node_of(topology.first_rank_below(uplink))].rate;
    shrunk.racks[topology.rack_of(uplink)].uplink =
        std::max(in_proportion, std::min(rate, one_node));
  }
  return {shrunk.subset(ranks), static_cast<Rank>(std::ranges::find(ranks, root) - ranks.begin())};
}

}  // namespace collbench

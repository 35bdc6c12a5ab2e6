#include "collectives/model/platform/scaling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "collectives/model/platform/topology.hpp"

namespace collbench {
namespace {

// Each further copy of the measured nodes gets racks of its own, so that an uplink serves as many
// nodes as it did.
Platform with_copied_racks(Platform platform, const Platform& measured) {
  const auto racks = static_cast<int>(measured.racks.size());
  const int nodes = measured.nodes();
  const auto in_copy = [&](int rack, int copy) {
    return rack == no_rack ? no_rack : rack + copy * racks;
  };
  platform.racks.clear();
  for (int copy = 0, copies = static_cast<int>(divide_up(platform.nodes(), nodes)); copy < copies;
       ++copy) {
    for (const Rack& rack : measured.racks) {
      platform.racks.emplace_back(rack).parent = in_copy(rack.parent, copy);
    }
  }
  for (RankSpeed& speed : platform.speeds) {
    speed.rack = in_copy(speed.rack, speed.node / nodes);
  }
  return without_idle_racks(std::move(platform));
}

Platform resized(const Platform& measured, const Scaling& scaling) {
  const int ranks = scaling.ranks.value_or(measured.ranks());
  if (!scaling.ranks_per_node && ranks <= measured.ranks()) {
    std::vector<Rank> first(ranks);
    std::iota(first.begin(), first.end(), 0);
    return measured.subset(first);
  }
  const Topology topology{measured};
  Platform platform = measured.subset({});
  // Other nodes than the measured ones stand for a real cluster's.
  platform.shared_cores.reset();
  for (Rank rank = 0; rank < ranks; ++rank) {
    if (const std::optional<int> each = scaling.ranks_per_node) {
      const std::vector<Rank>& like = topology.ranks_on(rank / *each % topology.nodes());
      platform.speeds.emplace_back(measured[like[rank % *each % like.size()]]).node = rank / *each;
    } else {
      platform.speeds.emplace_back(measured[rank % measured.ranks()]).node +=
          rank / measured.ranks() * topology.nodes();
    }
  }
  return with_copied_racks(std::move(platform), measured);
}

std::size_t max_ranks_on_a_node(const Platform& platform) {
  std::size_t most = 0;
  const Topology topology{platform};
  for (LinkId node = 0; node < topology.nodes(); ++node) {
    most = std::max(most, topology.ranks_on(node).size());
  }
  return most;
}

}  // namespace

Platform scaled(const Platform& measured, const Scaling& scaling) {
  Platform platform = resized(measured, scaling);
  const auto scale = [&](Time& latency, Rate& rate) {
    const auto times = [](std::int64_t value, double factor) {
      return std::llround(static_cast<double>(value) * factor);
    };
    latency = Time{times(latency.count(), scaling.latency_factor)};
    rate = Rate{std::max(1LL, times(rate.bytes_per_second, scaling.rate_factor))};
  };
  for (RankSpeed& speed : platform.speeds) {
    scale(speed.latency, speed.link);
  }
  for (Rack& rack : platform.racks) {
    scale(rack.latency, rack.uplink);
  }
  for (int pair = 0; pair < std::ssize(platform.pairs); ++pair) {
    if (!platform.share_node(pair / platform.ranks(), pair % platform.ranks())) {
      scale(platform.pairs[pair].latency, platform.pairs[pair].rate);
    }
  }
  return platform;
}

std::vector<std::string> extrapolations(const Platform& measured, const Scaling& scaling) {
  const Platform platform = resized(measured, scaling);
  std::vector<std::string> found;
  if (platform.nodes() > measured.nodes()) {
    found.push_back(measured.nodes() == 1
                        ? "no network was measured, so nodes are joined as fast as shared memory"
                        : fmt::format("{} nodes from {}, on a switch that is never the bottleneck",
                                      platform.nodes(), measured.nodes()));
  }
  if (platform.racks.size() > measured.racks.size()) {
    found.push_back(fmt::format("{} racks from {}", platform.racks.size(), measured.racks.size()));
  }
  if (max_ranks_on_a_node(platform) > max_ranks_on_a_node(measured)) {
    found.push_back(fmt::format("{} ranks a node from {}, which never compete for cores or memory",
                                max_ranks_on_a_node(platform), max_ranks_on_a_node(measured)));
  }
  if (scaling.latency_factor != 1 || scaling.rate_factor != 1) {
    found.emplace_back(platform.nodes() == 1
                           ? "the factors change nothing, since all ranks are on one node"
                           : "another network, with the same overheads and protocol");
  }
  return found;
}

}  // namespace collbench

#include "collectives/model/platform/scaling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "collectives/model/platform/nodes.hpp"

namespace collbench {
namespace {

Platform resized(const Platform& measured, const Scaling& scaling) {
  const int ranks = scaling.ranks.value_or(measured.ranks());
  if (!scaling.ranks_per_node && ranks <= measured.ranks()) {
    std::vector<Rank> first(ranks);
    std::iota(first.begin(), first.end(), 0);
    return measured.subset(first);
  }
  const std::vector<Node> nodes = nodes_of(measured);
  Platform platform = measured.subset({});
  for (Rank rank = 0; rank < ranks; ++rank) {
    if (const std::optional<int> each = scaling.ranks_per_node) {
      const std::vector<Rank>& like = nodes[rank / *each % nodes.size()].ranks;
      platform.speeds.emplace_back(measured[like[rank % *each % like.size()]]).node = rank / *each;
    } else {
      platform.speeds.emplace_back(measured[rank % measured.ranks()]).node +=
          rank / measured.ranks() * static_cast<int>(nodes.size());
    }
  }
  return platform;
}

std::size_t max_ranks_on_a_node(const Platform& platform) {
  std::size_t most = 0;
  for (const Node& node : nodes_of(platform)) {
    most = std::max(most, node.ranks.size());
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

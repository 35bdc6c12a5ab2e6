#include "collectives/model/platform/platform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/model/platform/topology.hpp"

namespace collbench {

int Platform::nodes() const {
  return std::ranges::max(speeds, {}, &RankSpeed::node).node + 1;
}

Path Platform::path(Rank from, Rank to) const {
  if (!pairs.empty()) {
    return pairs[static_cast<std::size_t>(from) * speeds.size() + to];
  }
  if (share_node(from, to)) {
    return within_node;
  }
  const Path direct{speeds[from].latency + speeds[to].latency,
                    std::min(speeds[from].link, speeds[to].link)};
  return speeds[from].rack == speeds[to].rack ? direct : with_uplinks(direct, *this, from, to);
}

Overheads Platform::overheads(Rank rank, Rank peer) const {
  if (node_overheads && share_node(rank, peer)) {
    return *node_overheads;
  }
  const RankSpeed& speed = speeds[rank];
  return {speed.send_overhead, speed.receive_overhead, speed.gap, speed.send_per_byte,
          speed.receive_per_byte};
}

Time Platform::message_time(Rank from, Rank to, Bytes size) const {
  const auto [latency, rate] = path(from, to);
  return overheads(from, to).send + latency + rate.time_for(size) + overheads(to, from).receive;
}

Platform Platform::subset(const std::vector<Rank>& members) const {
  Platform part{.burst = burst,
                .within_node = within_node,
                .node_kind = node_kind,
                .network_protocol = network_protocol,
                .node_protocol = node_protocol,
                .node_overheads = node_overheads,
                .port_queue = port_queue,
                .racks = racks,
                .fits_a_tree = fits_a_tree,
                .shared_cores = shared_cores};
  std::map<int, int> renumbered;
  for (const Rank member : members) {
    RankSpeed& speed = part.speeds.emplace_back(speeds[member]);
    speed.node = renumbered.try_emplace(speed.node, renumbered.size()).first->second;
    for (std::size_t i = 0; !pairs.empty() && i < members.size(); ++i) {
      part.pairs.push_back(path(member, members[i]));
    }
  }
  return without_idle_racks(std::move(part));
}

Platform nominal_platform(int ranks) {
  using namespace std::chrono_literals;
  Platform platform;
  for (Rank rank = 0; rank < ranks; ++rank) {
    platform.speeds.push_back({.send_overhead = 1us,
                               .receive_overhead = 1us,
                               .latency = 1us,
                               .link = Rate::of_mbit(10'000),
                               .combine = Rate{4'000'000'000},
                               .node = rank});
  }
  return platform;
}

Platform with_speeds(Platform base, const std::vector<double>& speeds) {
  base.pairs.clear();
  for (Rank rank = 0; rank < base.ranks(); ++rank) {
    const double factor = speeds[rank % speeds.size()];
    RankSpeed& speed = base.speeds[rank];
    speed.send_overhead = from_us(to_us(speed.send_overhead) / factor);
    speed.receive_overhead = from_us(to_us(speed.receive_overhead) / factor);
    speed.gap = from_us(to_us(speed.gap) / factor);
    for (ByteCost* cost : {&speed.send_per_byte, &speed.receive_per_byte}) {
      cost->picoseconds = std::llround(static_cast<double>(cost->picoseconds) / factor);
    }
    speed.link = Rate::of_mbit(speed.link.mbit() * factor);
    speed.combine = Rate::of_mbit(speed.combine.mbit() * factor);
  }
  return base;
}

std::vector<double> parse_speeds(std::string_view text) {
  std::vector<double> speeds;
  for (const std::string& piece : split(text, ',')) {
    const double speed = parse_number(piece).value_or(0);
    if (speed < 0.001 || speed > 1) {
      throw InputError(fmt::format(
          "the speed '{}' in '{}' is not a number from 0.001 to 1 (1 is full speed)", piece, text));
    }
    speeds.push_back(speed);
  }
  return speeds;
}

std::string format_speeds(const std::vector<double>& speeds) {
  auto period_end = speeds.begin() + 1;
  while (!std::equal(period_end, speeds.end(), speeds.begin())) {
    ++period_end;
  }
  std::vector<std::string> pieces;
  for (auto speed = speeds.begin(); speed != period_end; ++speed) {
    pieces.push_back(fmt::format("{:.4g}", *speed));
  }
  return join(pieces, ",");
}

}  // namespace collbench

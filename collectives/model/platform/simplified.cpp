#include "collectives/model/platform/simplified.hpp"

#include <algorithm>

#include "collectives/model/platform/topology.hpp"

namespace collbench {
namespace {

constexpr int link_noise_percent = 10;
constexpr int combine_noise_percent = 90;

template <class Owner>
void smooth(std::vector<Owner>& owners, Rate Owner::*field, int noise_percent) {
  std::vector<Rate*> rates;
  for (Owner& owner : owners) {
    rates.push_back(&(owner.*field));
  }
  std::ranges::sort(rates, {}, [](const Rate* rate) { return *rate; });
  for (auto first = rates.begin(); first != rates.end();) {
    const Rate limit{(*first)->bytes_per_second * (100 + noise_percent) / 100};
    const auto end = std::find_if(first, rates.end(), [&](Rate* rate) { return *rate > limit; });
    const Rate median = *first[(end - first) / 2];
    for (; first != end; ++first) {
      **first = median;
    }
  }
}

template <class Value>
void give_median(Platform& platform, const std::vector<Rank>& members, Value RankSpeed::*field) {
  std::vector<Value> values;
  values.reserve(members.size());
  for (const Rank member : members) {
    values.push_back(platform[member].*field);
  }
  const auto median = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), median, values.end());
  for (const Rank member : members) {
    platform.speeds[member].*field = *median;
  }
}

}  // namespace

Platform as_separate_nodes(const Platform& platform, const std::vector<Rank>& ranks) {
  const Topology topology{platform};
  Platform apart = platform.subset({});
  apart.racks = platform.racks;
  for (const Rank rank : ranks) {
    RankSpeed& speed = apart.speeds.emplace_back(platform[rank]);
    speed.node = apart.ranks() - 1;
    speed.link = topology[topology.node_of(rank)].rate;
    if (topology.nodes() == 1) {
      speed.link = platform.within_node.rate;
      speed.latency = platform.within_node.latency / 2;
    }
  }
  apart.network_protocol = topology.nodes() == 1 ? platform.node_protocol : apart.network_protocol;
  return apart;
}

Platform without_noise(Platform platform) {
  smooth(platform.speeds, &RankSpeed::link, link_noise_percent);
  smooth(platform.racks, &Rack::uplink, link_noise_percent);
  smooth(platform.speeds, &RankSpeed::combine, combine_noise_percent);
  return platform;
}

void give_median_speeds(Platform& platform, const std::vector<Rank>& members) {
  give_median(platform, members, &RankSpeed::send_overhead);
  give_median(platform, members, &RankSpeed::receive_overhead);
  give_median(platform, members, &RankSpeed::latency);
  give_median(platform, members, &RankSpeed::link);
  give_median(platform, members, &RankSpeed::combine);
}

Platform without_speeds(Platform platform) {
  RankSpeed fastest = std::ranges::max(platform.speeds, {}, &RankSpeed::link);
  fastest.rack = no_rack;
  for (RankSpeed& speed : platform.speeds) {
    fastest.node = speed.node;
    speed = fastest;
  }
  platform.pairs.clear();
  platform.racks.clear();
  return platform;
}

}  // namespace collbench

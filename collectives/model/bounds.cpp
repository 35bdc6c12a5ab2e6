#include "collectives/model/bounds.hpp"

#include <algorithm>
#include <queue>

#include "collectives/model/link_loads.hpp"

namespace collbench {
namespace {

// Pairs of different ranks between which news must get, directly or not. From all to all there
// are far more, but every rank is at both ends of one of these.
std::vector<Transfer> demands_of(const Problem& problem) {
  std::vector<Transfer> demands;
  if (has_traffic(problem.collective)) {
    demands = problem.traffic->transfers();
  } else if (has_shares(problem.collective)) {
    // Some may be empty, but the largest concerns every rank.
    Rank owner = 0;
    for (Rank rank = 0; rank < problem.ranks; ++rank) {
      owner = problem.share_size(rank) > problem.share_size(owner) ? rank : owner;
    }
    for (Rank rank = 0; rank < problem.ranks && problem.share_size(owner) > 0; ++rank) {
      demands.push_back(combines(problem.collective) ? Transfer{rank, owner}
                                                     : Transfer{owner, rank});
    }
  } else if (problem.bytes > 0 || !has_size(problem.collective)) {
    for (Rank rank = 0; rank < problem.ranks; ++rank) {
      if (problem.spec().receivers == Receivers::all) {
        demands.push_back({problem.root, rank});
      }
      if (problem.spec().sources != Sources::root) {
        const bool root_hears = problem.sources_of(problem.root).contains(rank);
        demands.push_back({rank, root_hears ? problem.root : problem.ranks - 1});
      }
    }
  }
  std::erase_if(demands, [&](const Transfer& demand) {
    return demand.from == demand.to || !problem.sources_of(demand.to).contains(demand.from);
  });
  return demands;
}

Time min_latency(const Platform& platform) {
  if (platform.pairs.empty()) {
    const Time between_nodes =
        2 * std::ranges::min(platform.speeds, {}, &RankSpeed::latency).latency;
    if (platform.nodes() == platform.ranks()) {
      return between_nodes;
    }
    return platform.nodes() == 1 ? platform.within_node.latency
                                 : std::min(between_nodes, platform.within_node.latency);
  }
  Time latency = Time::max();
  for (Rank from = 0; from < platform.ranks(); ++from) {
    for (Rank to = 0; to < platform.ranks(); ++to) {
      latency = from == to ? latency : std::min(latency, platform.path(from, to).latency);
    }
  }
  return latency;
}

// How soon news can reach `others` ranks if each that has it starts a message every `gap`, and a
// message takes `hop`. Read backwards, it is how soon one rank can hear from as many.
Time spreading_time(std::size_t others, Time gap, Time hop) {
  std::priority_queue<Time, std::vector<Time>, std::greater<>> arrivals;
  arrivals.push(hop);
  for (; others > 1; --others) {
    const Time arrival = arrivals.top();
    arrivals.pop();
    arrivals.push(arrival + gap);
    arrivals.push(arrival + hop);
  }
  return arrivals.top();
}

// By rank, the least that it pays for a message, whoever the peer is.
std::vector<Overheads> cheapest_overheads(const Platform& platform, const Topology& topology) {
  std::vector<Overheads> cheapest;
  for (Rank rank = 0; rank < platform.ranks(); ++rank) {
    const LinkId node = topology.node_of(rank);
    const Rank elsewhere = topology.ranks_on((node + 1) % topology.nodes())[0];
    const Overheads far = platform.overheads(rank, elsewhere);
    const Overheads near = topology[node].ranks_below > 1 ? platform.overheads(rank, rank) : far;
    cheapest.push_back({std::min(near.send, far.send), std::min(near.receive, far.receive)});
  }
  return cheapest;
}

Time message_costs(const Problem& problem, const Platform& platform, const Topology& topology,
                   const std::vector<Transfer>& demands) {
  const Time latency = min_latency(platform);
  const std::vector<Overheads> cheapest = cheapest_overheads(platform, topology);
  Time longest{};
  for (const Transfer& demand : demands) {
    longest = std::max(longest, cheapest[demand.from].send + latency + cheapest[demand.to].receive);
  }
  if (has_traffic(problem.collective) && !has_root(problem.collective)) {
    return longest;
  }
  const Time send = std::ranges::min(cheapest, {}, &Overheads::send).send;
  const Time receive = std::ranges::min(cheapest, {}, &Overheads::receive).receive;
  const Time hop = send + latency + receive;
  if (has_shares(problem.collective)) {
    const Time gap = combines(problem.collective) ? receive : send;
    return std::max(longest, spreading_time(demands.size(), gap, hop));
  }
  // Without a root, one rank's news must reach all others, and one rank must hear from them all.
  if (!has_root(problem.collective)) {
    return std::max(longest, spreading_time(problem.ranks - 1, std::max(send, receive), hop));
  }
  const Time gap = problem.spec().sources == Sources::root ? send : receive;
  return std::max(longest, spreading_time(demands.size(), gap, hop));
}

}  // namespace

Time lower_bound(const Problem& problem, const Platform& platform) {
  const Topology topology{platform};
  const Time by_links = link_bound(problem, topology);
  // Of one message among many in flight, which share their latency.
  if (is_windowed(problem.collective)) {
    return by_links;
  }
  if (is_point_to_point(problem.collective)) {
    // The message may not be passed on by others.
    const auto one_way = [&](Rank from, Rank to) {
      return from == to ? Time{} : std::max(by_links, platform.message_time(from, to, 0));
    };
    const Time there = one_way(problem.root, problem.partner());
    return is_round_trip(problem.collective) ? there + one_way(problem.partner(), problem.root)
                                             : there;
  }
  const std::vector<Transfer> demands = demands_of(problem);
  if (demands.empty()) {
    return Time::zero();
  }
  return std::max(by_links, message_costs(problem, platform, topology, demands));
}

}  // namespace collbench

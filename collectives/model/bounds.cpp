#include "collectives/model/bounds.hpp"

#include <algorithm>
#include <queue>

#include "collectives/model/platform/nodes.hpp"

namespace collbench {
namespace {

using enum Collective;

// Every rank must hear from every other.
bool is_all_to_all(Collective collective) {
  return !has_root(collective) && !has_traffic(collective);
}

bool spreads_from_root(Collective collective) {
  return collective == bcast || collective == scatter;
}

// Pairs of different ranks between which news must get, directly or not. From all to all there
// are far more, but every rank is at both ends of one of these.
std::vector<Transfer> demands_of(const Problem& problem) {
  const Collective collective = problem.collective;
  std::vector<Transfer> demands;
  if (has_traffic(collective)) {
    demands = problem.traffic->transfers();
  } else {
    const Bytes size = has_size(collective) ? problem.bytes : 0;
    for (Rank rank = 0; rank < problem.ranks; ++rank) {
      if (spreads_from_root(collective) || is_all_to_all(collective)) {
        demands.push_back({problem.root, rank, size});
      }
      if (!spreads_from_root(collective)) {
        demands.push_back({rank, problem.root, size});
      }
    }
  }
  std::erase_if(demands, [&](const Transfer& demand) {
    return demand.from == demand.to || (demand.size == 0 && has_size(collective)) ||
           (collective == gatherv && demand.to != problem.root);
  });
  return demands;
}

// By node, what must cross its link in the busier direction.
std::vector<Bytes> link_loads(const Problem& problem, const Platform& platform,
                              const std::vector<Node>& nodes,
                              const std::vector<Transfer>& demands) {
  std::vector<Bytes> received(nodes.size());
  if (problem.collective == allgather || problem.collective == alltoall) {
    std::ranges::transform(nodes, received.begin(), [&](const Node& node) {
      const Bytes here = std::ssize(node.ranks);
      const Bytes away = problem.ranks - here;
      const Bytes blocks = problem.collective == alltoall ? here * away : std::max(here, away);
      return away == 0 ? 0 : blocks * problem.bytes;
    });
    return received;
  }
  // Copies of one message, or vectors that can be combined, need to cross a link only once.
  const bool merges = problem.collective == bcast || combines(problem.collective);
  std::vector<Bytes> sent(nodes.size());
  for (const auto [from, to, size] : demands) {
    if (!platform.share_node(from, to)) {
      for (Bytes* load : {&sent[platform[from].node], &received[platform[to].node]}) {
        *load = merges ? size : *load + size;
      }
    }
  }
  std::ranges::transform(sent, received, sent.begin(),
                         [](Bytes out, Bytes in) { return std::max(out, in); });
  return sent;
}

Time busiest_link(const Problem& problem, const Platform& platform,
                  const std::vector<Transfer>& demands) {
  const std::vector<Node> nodes = nodes_of(platform);
  const std::vector<Bytes> loads = link_loads(problem, platform, nodes, demands);
  Time longest{};
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    longest = std::max(longest, nodes[node].link.time_for(loads[node]));
  }
  return longest;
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
std::vector<Overheads> cheapest_overheads(const Platform& platform) {
  const std::vector<Node> nodes = nodes_of(platform);
  std::vector<Overheads> cheapest;
  for (Rank rank = 0; rank < platform.ranks(); ++rank) {
    const std::size_t node = platform[rank].node;
    const Overheads far = platform.overheads(rank, nodes[(node + 1) % nodes.size()].ranks[0]);
    const Overheads near = nodes[node].ranks.size() > 1 ? platform.overheads(rank, rank) : far;
    cheapest.push_back({std::min(near.send, far.send), std::min(near.receive, far.receive)});
  }
  return cheapest;
}

Time message_costs(const Problem& problem, const Platform& platform,
                   const std::vector<Transfer>& demands) {
  const Time latency = min_latency(platform);
  const std::vector<Overheads> cheapest = cheapest_overheads(platform);
  Time longest{};
  for (const Transfer& demand : demands) {
    longest = std::max(longest, cheapest[demand.from].send + latency + cheapest[demand.to].receive);
  }
  if (problem.collective == alltoallv) {
    return longest;
  }
  const Time send = std::ranges::min(cheapest, {}, &Overheads::send).send;
  const Time receive = std::ranges::min(cheapest, {}, &Overheads::receive).receive;
  const Time hop = send + latency + receive;
  if (is_all_to_all(problem.collective)) {
    return std::max(longest, spreading_time(problem.ranks - 1, std::max(send, receive), hop));
  }
  return std::max(
      longest,
      spreading_time(demands.size(), spreads_from_root(problem.collective) ? send : receive, hop));
}

// A message that may not be passed on by others.
Time direct_message(const Problem& problem, const Platform& platform, Rank from, Rank to) {
  if (from == to) {
    return Time::zero();
  }
  return std::max(busiest_link(problem, platform, {{from, to, problem.bytes}}),
                  platform.message_time(from, to, 0));
}

}  // namespace

Time lower_bound(const Problem& problem, const Platform& platform) {
  if (is_point_to_point(problem.collective)) {
    const Time there = direct_message(problem, platform, problem.root, problem.partner());
    return problem.collective == overlap
               ? there
               : there + direct_message(problem, platform, problem.partner(), problem.root);
  }
  const std::vector<Transfer> demands = demands_of(problem);
  if (demands.empty()) {
    return Time::zero();
  }
  return std::max(busiest_link(problem, platform, demands),
                  message_costs(problem, platform, demands));
}

}  // namespace collbench

#include "collectives/model/bounds.hpp"

#include <algorithm>
#include <queue>

#include "collectives/model/nodes.hpp"

namespace collbench {
namespace {

using enum Collective;

// Pairs of different ranks between which data must get, directly or not. Allreduce has far more,
// but every rank is at both ends of one of these.
std::vector<Transfer> demands_of(const Problem& problem) {
  std::vector<Transfer> demands;
  if (has_traffic(problem.collective)) {
    demands = problem.traffic->transfers();
  } else {
    for (Rank rank = 0; rank < problem.ranks; ++rank) {
      if (problem.collective == bcast || problem.collective == allreduce) {
        demands.push_back({problem.root, rank, problem.bytes});
      }
      if (problem.collective != bcast) {
        demands.push_back({rank, problem.root, problem.bytes});
      }
    }
  }
  std::erase_if(demands, [&](const Transfer& demand) {
    return demand.from == demand.to || demand.size == 0 ||
           (problem.collective == gatherv && demand.to != problem.root);
  });
  return demands;
}

Time busiest_link(const Problem& problem, const Platform& platform,
                  const std::vector<Transfer>& demands) {
  const std::vector<Node> nodes = nodes_of(platform);
  // Copies of one message, or vectors that can be combined, need to cross a link only once.
  const bool merges = problem.collective == bcast || combines(problem.collective);
  std::vector<Bytes> sent(nodes.size());
  std::vector<Bytes> received(nodes.size());
  for (const auto [from, to, size] : demands) {
    if (!platform.share_node(from, to)) {
      for (Bytes* load : {&sent[platform[from].node], &received[platform[to].node]}) {
        *load = merges ? size : *load + size;
      }
    }
  }
  Time longest{};
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    longest = std::max(longest, nodes[node].link.time_for(std::max(sent[node], received[node])));
  }
  return longest;
}

Time least(const Platform& platform, Time RankSpeed::*cost) {
  return std::ranges::min(platform.speeds, {}, cost).*cost;
}

Time least_latency(const Platform& platform) {
  if (platform.pairs.empty()) {
    const Time between_nodes = 2 * least(platform, &RankSpeed::latency);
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

Time message_costs(const Problem& problem, const Platform& platform,
                   const std::vector<Transfer>& demands) {
  const Time latency = least_latency(platform);
  Time longest{};
  for (const Transfer& demand : demands) {
    longest = std::max(longest, platform[demand.from].send_overhead + latency +
                                    platform[demand.to].receive_overhead);
  }
  if (problem.collective == alltoallv) {
    return longest;
  }
  const Time send = least(platform, &RankSpeed::send_overhead);
  const Time receive = least(platform, &RankSpeed::receive_overhead);
  const Time hop = send + latency + receive;
  if (problem.collective == allreduce) {
    return std::max(longest, spreading_time(problem.ranks - 1, std::max(send, receive), hop));
  }
  return std::max(
      longest, spreading_time(demands.size(), problem.collective == bcast ? send : receive, hop));
}

}  // namespace

Time lower_bound(const Problem& problem, const Platform& platform) {
  const std::vector<Transfer> demands = demands_of(problem);
  if (demands.empty()) {
    return Time::zero();
  }
  return std::max(busiest_link(problem, platform, demands),
                  message_costs(problem, platform, demands));
}

}  // namespace collbench

#include "collectives/calibration/racks/loads.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace collbench {
namespace {

// Keeps planning a load linear in the nodes.
constexpr std::size_t max_receivers_tried = 64;
// What is left of a link below this share is the error in the rates.
constexpr double min_share_of_path = 0.1;
// What a flow that stalled for a whole round is taken to have.
constexpr double min_mbit = 0.01;

}  // namespace

std::vector<double> ReversedProbe::run(const Flows& flows) {
  return forward_.run(reversed(flows));
}

Flows fill_links(const Topology& tree, const Nodes& senders, const Nodes& receivers,
                 LoadLimits limits) {
  std::vector<double> used(tree.port_count());
  Flows flows;
  double total = 0;
  std::size_t turn = 0;
  for (const int from : senders) {
    const std::size_t end = turn + std::min(receivers.size(), max_receivers_tried);
    for (std::size_t next = turn; next < end; ++next) {
      const int to = receivers[next % receivers.size()];
      double path = std::min(limits.flow_mbit, limits.total_mbit);
      double room = limits.total_mbit - total;
      tree.each_port(from, to, [&](PortId port) {
        path = std::min(path, tree.rate_of_port(port).mbit());
        room = std::min(room, tree.rate_of_port(port).mbit() - used[port]);
      });
      if (room >= min_share_of_path * path) {
        const double mbit = std::min(room, path);
        tree.each_port(from, to, [&](PortId port) { used[port] += mbit; });
        flows.push_back({from, to, mbit});
        total += mbit;
        turn = next + 1;
      }
    }
  }
  return flows;
}

Nodes spread_over_racks(const Topology& tree, Nodes nodes) {
  std::ranges::stable_sort(nodes, std::greater{}, [&](int node) { return tree[node].rate; });
  std::map<LinkId, int> seen_in_rack;
  std::vector<int> turn(tree.nodes());
  for (const int node : nodes) {
    turn[node] = seen_in_rack[tree[node].parent]++;
  }
  std::ranges::stable_sort(nodes, {}, [&](int node) { return turn[node]; });
  return nodes;
}

double sum_of(const std::vector<double>& mbit) {
  return std::accumulate(mbit.begin(), mbit.end(), 0.0);
}

double expected_total(const Flows& flows) {
  return std::accumulate(flows.begin(), flows.end(), 0.0,
                         [](double sum, const Flow& flow) { return sum + flow.expected_mbit; });
}

Flows scaled_to(double total_mbit, Flows flows) {
  const double factor = total_mbit / expected_total(flows);
  for (Flow& flow : flows) {
    flow.expected_mbit *= factor;
  }
  return flows;
}

Flows reversed(Flows flows) {
  for (Flow& flow : flows) {
    std::swap(flow.from, flow.to);
  }
  return flows;
}

std::vector<double> port_loads(const Topology& tree, const Flows& flows,
                               const std::vector<double>& mbit) {
  std::vector<double> loads(tree.port_count());
  for (std::size_t i = 0; i < flows.size(); ++i) {
    tree.each_port(flows[i].from, flows[i].to, [&](PortId port) { loads[port] += mbit[i]; });
  }
  return loads;
}

// With too little in flight a flow waits for answers, and with too much it overflows queues. So a
// round that is far from its guess becomes the next one's guess.
double measure_total(FlowProbe& probe, Flows flows) {
  constexpr int max_rounds = 6;
  double total = 0;
  for (int round = 0; round < max_rounds; ++round) {
    const std::vector<double> mbit = probe.run(flows);
    const double guess = expected_total(flows);
    const double before = std::exchange(total, std::max(sum_of(mbit), min_mbit));
    // What went over flows that were clearly faster than the guess, or than the others.
    double with_too_little = 0;
    const double usual_share = std::min(total / guess, 1.25);
    for (std::size_t i = 0; i < flows.size(); ++i) {
      with_too_little += mbit[i] > 1.3 * usual_share * flows[i].expected_mbit ? mbit[i] : 0;
      flows[i].expected_mbit = std::max(mbit[i], total / 4 / static_cast<double>(flows.size()));
    }
    if (total > 0.6 * guess && (with_too_little < 0.15 * total || total < 1.03 * before)) {
      break;
    }
    // A stall must not make the next round, which lasts longer at a lower rate, endless.
    flows = scaled_to(std::max(total, guess / 16), flows);
  }
  return total;
}

bool is_limited_by_direction(FlowProbe& probe, const Flows& flows, double total_mbit, int tries) {
  constexpr double clear_gain = 1.12;
  // The same amount is in flight both times.
  const Flows one_way = scaled_to(std::min(expected_total(flows), 1.5 * total_mbit), flows);
  Flows both_ways = one_way;
  std::ranges::stable_sort(both_ways, std::greater{}, &Flow::expected_mbit);
  double forward_excess = 0;
  for (Flow& flow : both_ways) {
    const bool turns = forward_excess > 0;
    forward_excess += turns ? -flow.expected_mbit : flow.expected_mbit;
    if (turns) {
      std::swap(flow.from, flow.to);
    }
  }
  double min_both_ways = unlimited_mbit;
  for (int i = 0; i < tries; ++i) {
    min_both_ways = std::min(min_both_ways, sum_of(probe.run(both_ways)));
    total_mbit = std::max(total_mbit, sum_of(probe.run(one_way)));
    if (min_both_ways < clear_gain * total_mbit) {
      return false;
    }
  }
  return true;
}

}  // namespace collbench

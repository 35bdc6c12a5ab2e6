#include "harness/health/link_check.hpp"

#include <algorithm>
#include <utility>

#include "collectives/calibration/racks/link_rates.hpp"
#include "collectives/calibration/racks/loads.hpp"
#include "harness/health/outliers.hpp"

namespace collbench {
namespace {

// A rate is measured to about 2%.
constexpr Tolerance link_tolerance{.alike = 1.05, .worse = 1.09};
constexpr int link_retests = 3;

// Noise only lowers a rate, so the highest reading counts.
void measure_both_ways(FlowProbe& probe, NetworkMap map, int node, NodeRates& rates) {
  const double known = map.node_mbit[node];
  const auto improve = [&](FlowProbe& directed, double& mbit) {
    if (mbit == 0 || is_slow_link(mbit, rates.expected_mbit.value_or(0))) {
      map.node_mbit[node] = mbit > 0 ? 1.2 * mbit : known;
      mbit = std::max(mbit, measure_node_rate(directed, map, node));
    }
  };
  ReversedProbe backwards{probe};
  improve(probe, rates.send_mbit);
  improve(backwards, rates.receive_mbit);
}

double what_the_others_take(NetworkMap map, int node) {
  map.node_mbit[node] = unlimited_mbit;
  const Topology tree = map.topology();
  Nodes others = map.all_but({node});
  std::stable_partition(others.begin(), others.end(),
                        [&](int other) { return tree[other].parent == tree[node].parent; });
  return expected_total(fill_links(tree, {node}, others));
}

void judge_links(std::vector<NodeRates>& rates, const NetworkMap& map,
                 const std::optional<NetworkMap>& good_day) {
  std::vector<Figures> figures;
  figures.reserve(rates.size());
  for (const NodeRates& own : rates) {
    figures.push_back({own.send_mbit, own.receive_mbit});
  }
  const std::vector<std::optional<Figures>> likes = find_outliers(figures, link_tolerance);
  for (int node = 0; node < map.nodes(); ++node) {
    NodeRates& own = rates[node];
    own.was_filled = is_slow_link(own.slower_mbit(), what_the_others_take(map, node));
    // A link has one rate, whatever the others have.
    double expected = std::max(own.send_mbit, own.receive_mbit);
    if (const std::optional<Figures>& like = likes[node]; good_day || like) {
      expected = good_day ? good_day->node_mbit[node] : std::ranges::max(*like);
    }
    // Of two nodes either may be the cause, so both are named.
    const bool is_slow =
        (own.was_filled || map.nodes() == 2) && is_slow_link(own.slower_mbit(), expected);
    own.expected_mbit = is_slow ? std::optional{expected} : std::nullopt;
  }
}

}  // namespace

bool is_slow_link(double mbit, double expected_mbit) {
  return is_worse({mbit}, {expected_mbit}, link_tolerance);
}

std::vector<NodeRates> check_links(FlowProbe& probe, NetworkMap& map,
                                   const std::optional<NetworkMap>& good_day) {
  std::vector<NodeRates> rates(map.nodes());
  Nodes to_measure = map.all_but({});
  for (int pass = 0; pass <= link_retests && !to_measure.empty(); ++pass) {
    for (const int node : to_measure) {
      measure_both_ways(probe, map, node, rates[node]);
      map.node_mbit[node] = rates[node].slower_mbit();
    }
    judge_links(rates, map, good_day);
    to_measure = map.all_but({});
    std::erase_if(to_measure, [&](int node) { return !rates[node].expected_mbit; });
  }
  return rates;
}

Findings findings_of(const std::vector<NodeRates>& rates, const Topology& tree, bool has_good_day) {
  Findings findings;
  for (int node = 0; node < tree.nodes(); ++node) {
    const NodeRates& own = rates[node];
    if (own.expected_mbit) {
      const char* const predicate = !is_slow_link(own.send_mbit, *own.expected_mbit) ? "receives at"
                                    : is_slow_link(own.receive_mbit, *own.expected_mbit)
                                        ? "sends and receives at"
                                        : "sends at";
      findings.push_back({Fault::link, tree.ranks_on(node), own.slower_mbit(), *own.expected_mbit,
                          "Mbit/s", predicate, has_good_day});
    }
  }
  return findings;
}

}  // namespace collbench

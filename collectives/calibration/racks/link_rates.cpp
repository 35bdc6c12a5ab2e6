#include "collectives/calibration/racks/link_rates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "collectives/calibration/racks/loads.hpp"

namespace collbench {
namespace {

// So many slow nodes together can fill the link of one that is this many times faster.
constexpr std::size_t max_sinks = 16;
// A link is offered this many times its rate, so that it is the limit even if others have slowed.
constexpr double overload = 3;

// Nodes of its own rack, its neighbours by number, and some from all over the cluster.
Nodes sinks_for(const Topology& tree, int node) {
  Nodes sinks;
  const auto add = [&](int sink, std::size_t limit) {
    if (sink != node && sinks.size() < limit && std::ranges::find(sinks, sink) == sinks.end()) {
      sinks.push_back(sink);
    }
  };
  if (tree.has_uplinks()) {
    for (const LinkId sibling : tree.children(tree[node].parent)) {
      add(tree.is_uplink(sibling) ? node : sibling, max_sinks / 2);
    }
  }
  const int nodes = tree.nodes();
  for (int step = 1; step <= std::min(3, nodes); ++step) {
    add((node + step) % nodes, max_sinks);
    add((node + nodes - step) % nodes, max_sinks);
  }
  for (int part = 1; part <= static_cast<int>(max_sinks); ++part) {
    // Every other part first, to go round the cluster even if the list is soon full.
    constexpr int parts = max_sinks + 1;
    add((node + (2 * part % parts) * nodes / parts) % nodes, max_sinks);
  }
  return sinks;
}

double send_to_all(FlowProbe& probe, int node, const Nodes& sinks, double guess_mbit) {
  Flows flows;
  for (const int sink : sinks) {
    flows.push_back({node, sink, 1});
  }
  return measure_total(probe, scaled_to(guess_mbit, flows));
}

template <class Measure>
double in_slower_direction(FlowProbe& probe, Measure measure) {
  const double sending = measure(probe);
  ReversedProbe backwards{probe};
  return probe.directions() == Directions::both ? std::min(sending, measure(backwards)) : sending;
}

// As much as the other links allow, up to an overload of the cut's own.
Flows flows_across(NetworkMap map, std::size_t cut) {
  const double known = std::exchange(map.cuts[cut].mbit, unlimited_mbit);
  const Topology tree = map.topology();
  const Nodes& inside = map.cuts[cut].nodes;
  LinkId uplink = tree.nodes();
  while (uplink < tree.link_count() && tree.rack_of(uplink) != static_cast<int>(cut)) {
    ++uplink;
  }
  if (uplink == tree.link_count()) {
    return {};
  }
  // The nearest come first, since the uplink above may be thinner than the map knows.
  Nodes outside = spread_over_racks(tree, map.all_but(inside));
  std::stable_partition(outside.begin(), outside.end(),
                        [&](int node) { return tree.is_below(node, tree[uplink].parent); });
  return fill_links(tree, spread_over_racks(tree, inside), outside, {overload * known, known});
}

double total_across(FlowProbe& probe, const Flows& flows, double known_mbit) {
  return measure_total(probe, scaled_to(std::min(known_mbit, expected_total(flows)), flows));
}

}  // namespace

NetworkMap guess_node_rates(FlowProbe& probe, int nodes) {
  double guess_mbit = 100;
  NetworkMap map{std::vector(nodes, guess_mbit)};
  const Topology tree = map.topology();
  for (int node = 0; node < nodes; ++node) {
    guess_mbit = in_slower_direction(probe, [&](FlowProbe& directed) {
      return send_to_all(directed, node, sinks_for(tree, node), guess_mbit);
    });
    map.node_mbit[node] = guess_mbit;
  }
  return map;
}

double measure_node_rate(FlowProbe& probe, NetworkMap map, int node) {
  const double known = map.node_mbit[node];
  const Topology known_tree = map.topology();
  Nodes sinks = sinks_for(known_tree, node);
  std::ranges::stable_sort(sinks, std::greater{}, [&](int sink) {
    return std::pair{known_tree[sink].parent == known_tree[node].parent, map.node_mbit[sink]};
  });
  // Few flows have large pieces, which show the payload rate best.
  map.node_mbit[node] = unlimited_mbit;
  const Flows few = fill_links(map.topology(), {node}, sinks, {overload * known, known});
  double mbit = measure_total(probe, scaled_to(known, few));
  // Those sinks may have slowed.
  if (mbit < 0.9 * known) {
    mbit = std::max(mbit, send_to_all(probe, node, sinks, mbit));
  }
  // Noise only lowers a rate.
  const bool is_confirmed =
      probe.effort() == Effort::quick && std::abs(mbit - known) <= 0.1 * known;
  return is_confirmed ? mbit : std::max(mbit, measure_total(probe, scaled_to(mbit, few)));
}

void measure_node_rates(FlowProbe& probe, NetworkMap& map) {
  for (int node = 0; node < map.nodes(); ++node) {
    map.node_mbit[node] = in_slower_direction(
        probe, [&](FlowProbe& directed) { return measure_node_rate(directed, map, node); });
  }
}

std::optional<double> measure_cut(FlowProbe& probe, const NetworkMap& map, std::size_t cut) {
  const Flows flows = flows_across(map, cut);
  if (flows.empty()) {
    return std::nullopt;
  }
  std::vector<double> totals{total_across(probe, flows, map.cuts[cut].mbit)};
  totals.push_back(total_across(probe, flows, totals[0]));
  totals.push_back(total_across(probe, flows, totals[1]));
  std::ranges::sort(totals);
  const bool is_the_limit =
      totals[2] < held_up_share * expected_total(flows) &&
      (flows.size() == 1 || is_limited_by_direction(probe, flows, totals[1], 2));
  return is_the_limit ? std::optional{totals[1]} : std::nullopt;
}

void recheck_uplink_rates(FlowProbe& probe, NetworkMap& map) {
  for (std::size_t cut = 0; cut + 1 < map.cuts.size(); ++cut) {
    const double known = map.cuts[cut].mbit;
    const Flows flows = flows_across(map, cut);
    if (const double mbit = flows.empty() ? 0 : total_across(probe, flows, known);
        mbit > 1.1 * known) {
      map.cuts[cut].mbit = mbit;
      map.cuts[cut].mbit = measure_cut(probe, map, cut).value_or(mbit);
    }
  }
}

bool can_fill(const NetworkMap& map, std::size_t cut) {
  return map.cuts[cut].mbit < 0.9 * expected_total(flows_across(map, cut));
}

// The thinnest go first, since they also hold back the flows that measure the others.
void measure_uplink_rates(FlowProbe& probe, NetworkMap& map) {
  std::vector<std::pair<double, std::size_t>> first_looks;
  for (std::size_t cut = 0; cut < map.cuts.size(); ++cut) {
    if (const Flows flows = flows_across(map, cut); !flows.empty()) {
      first_looks.emplace_back(total_across(probe, flows, map.cuts[cut].mbit), cut);
    }
  }
  std::ranges::sort(first_looks);
  for (const auto& [first_look, cut] : first_looks) {
    const double at_least = std::max(map.cuts[cut].mbit, first_look);
    map.cuts[cut].mbit = measure_cut(probe, map, cut).value_or(at_least);
  }
}

}  // namespace collbench

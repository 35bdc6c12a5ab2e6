#include "harness/health/uplink_check.hpp"

#include <algorithm>

#include "collectives/calibration/racks/discovery.hpp"
#include "collectives/calibration/racks/link_rates.hpp"
#include "collectives/calibration/racks/loads.hpp"
#include "harness/health/outliers.hpp"

namespace collbench {
namespace {

constexpr Tolerance uplink_tolerance{.alike = 1.1, .worse = 1.15};
// An uplink that carries more than this share of what its nodes send is only just found at all.
constexpr double clearly_limiting_share = 0.7;

double capacity_across(const NetworkMap& map, const Nodes& inside) {
  const Topology tree = map.topology();
  return expected_total(fill_links(tree, spread_over_racks(tree, inside),
                                   spread_over_racks(tree, map.all_but(inside))));
}

double links_below(const NetworkMap& map, const Cut& cut) {
  double mbit = 0;
  for (const int node : cut.nodes) {
    mbit += map.node_mbit[node];
  }
  return mbit;
}

// What the uplinks beside it carry. Those that limit nothing are not on the map, so nodes that hang
// from the same switch stand for racks whose uplinks carry all that they send.
std::optional<double> rate_of_its_like(const NetworkMap& map, const Topology& tree, LinkId uplink) {
  const Cut& own = map.cuts[tree.rack_of(uplink)];
  std::vector<Figures> rates{{own.mbit}};
  std::vector<Figures> shares{{own.mbit / links_below(map, own)}};
  std::vector<double> unlimited_links;
  std::size_t faster_nodes = 0;
  double next_faster = links_below(map, own);
  for (const LinkId sibling : tree.children(tree[uplink].parent)) {
    if (!tree.is_uplink(sibling)) {
      unlimited_links.push_back(map.node_mbit[sibling]);
    } else if (sibling != uplink) {
      const Cut& other = map.cuts[tree.rack_of(sibling)];
      rates.push_back({other.mbit});
      shares.push_back({other.mbit / links_below(map, other)});
      if (is_worse(rates[0], rates.back(), uplink_tolerance)) {
        faster_nodes += other.nodes.size();
        next_faster = std::min(next_faster, other.mbit);
      }
    }
  }
  // Uplinks are alike if they have one rate, or one share of their racks' links.
  const auto has_twin = [](const std::vector<Figures>& all) {
    return std::any_of(all.begin() + 1, all.end(), [&](const Figures& other) {
      return !is_worse(all[0], other, uplink_tolerance) &&
             !is_worse(other, all[0], uplink_tolerance);
    });
  };
  if (const std::optional<Figures> like = find_outliers(rates, uplink_tolerance)[0]) {
    return has_twin(shares) ? std::nullopt : std::optional{like->front()};
  }
  if (has_twin(rates) || has_twin(shares)) {
    return std::nullopt;
  }
  // As many slower nodes have not shown that their uplink carries more.
  const std::size_t unlimited_nodes = unlimited_links.size();
  if (unlimited_nodes >= own.nodes.size()) {
    std::ranges::sort(unlimited_links, std::greater{});
    unlimited_links.resize(own.nodes.size());
    next_faster = std::min(next_faster, sum_of(unlimited_links));
  }
  // Of two racks, neither is the odd one.
  const bool has_two_better_racks = 2 * unlimited_nodes >= own.nodes.size() &&
                                    unlimited_nodes + faster_nodes >= 2 * own.nodes.size();
  return has_two_better_racks && own.mbit < clearly_limiting_share * next_faster
             ? std::optional{next_faster}
             : std::nullopt;
}

std::vector<SlowUplink> judge_uplinks(const NetworkMap& map,
                                      const std::optional<NetworkMap>& good_day) {
  std::vector<SlowUplink> slow;
  const Topology tree = map.topology();
  for (LinkId uplink = tree.nodes(); uplink < tree.link_count(); ++uplink) {
    const Cut& cut = map.cuts[tree.rack_of(uplink)];
    const double expected = good_day ? capacity_across(*good_day, cut.nodes)
                                     : rate_of_its_like(map, tree, uplink).value_or(0);
    if (is_worse({cut.mbit}, {expected}, uplink_tolerance)) {
      slow.push_back({cut, expected});
    }
  }
  return slow;
}

void measure_uplinks_both_ways(FlowProbe& probe, NetworkMap& map) {
  ReversedProbe backwards{probe};
  measure_uplink_rates(probe, map);
  for (std::size_t cut = 0; cut < map.cuts.size(); ++cut) {
    double& mbit = map.cuts[cut].mbit;
    mbit = std::min(mbit, measure_cut(backwards, map, cut).value_or(mbit));
  }
}

}  // namespace

std::vector<SlowUplink> check_uplinks(FlowProbe& probe, NetworkMap& map,
                                      const std::optional<NetworkMap>& good_day) {
  measure_uplinks_both_ways(probe, map);
  if (judge_uplinks(map, good_day).empty() &&
      (!good_day || good_day->cuts.size() <= map.cuts.size())) {
    return {};
  }
  map = search_on(probe, map);
  measure_uplinks_both_ways(probe, map);
  return judge_uplinks(map, good_day);
}

Findings findings_of(const std::vector<SlowUplink>& slow, const Topology& tree, bool has_good_day) {
  Findings findings;
  for (const auto& [cut, expected_mbit] : slow) {
    std::vector<Rank> ranks;
    for (const int node : cut.nodes) {
      std::ranges::copy(tree.ranks_on(node), std::back_inserter(ranks));
    }
    std::ranges::sort(ranks);
    findings.push_back({Fault::uplink, ranks, cut.mbit, expected_mbit, "Mbit/s", "has an uplink of",
                        has_good_day});
  }
  return findings;
}

}  // namespace collbench

#include "collectives/calibration/racks/discovery.hpp"

#include <algorithm>
#include <utility>

#include "collectives/calibration/racks/bottleneck.hpp"
#include "collectives/calibration/racks/halves.hpp"
#include "collectives/calibration/racks/link_rates.hpp"
#include "collectives/calibration/racks/loads.hpp"
#include "collectives/calibration/racks/side_survey.hpp"

namespace collbench {
namespace {

// A rack has two nodes, and so has the rest.
constexpr int min_nodes_for_racks = 4;
// The search ends after so many bottlenecks that were no new link.
constexpr int max_failed_attempts = 6;
// Two measurements of one link differ by less than this factor.
constexpr double same_rate = 1.2;

class RackSearch {
 public:
  RackSearch(FlowProbe& probe, NetworkMap& map) : probe_{probe}, map_{map} {}

  void run() {
    const int bisections = halves_to_try(map_.nodes(), probe_.effort());
    // Each new rack helps to load those that are left, so all bisections get another turn after it.
    for (int bisection = 0, loads_without_bottleneck = 0;
         loads_without_bottleneck < bisections && failed_attempts_ < max_failed_attempts;) {
      const Topology tree = usable_links().topology();
      const auto [senders, receivers] = choose_halves(bisection, tree, random_);
      const Flows held =
          find_bottleneck(probe_, fill_links(tree, senders, receivers, {max_total_mbit_}));
      if (held.empty()) {
        bisection = (bisection + 1) % bisections;
        ++loads_without_bottleneck;
        continue;
      }
      const std::size_t known = map_.cuts.size();
      attribute_bottleneck(held);
      if (map_.cuts.size() > known) {
        loads_without_bottleneck = 0;
      } else {
        ++failed_attempts_;
      }
    }
    map_.fits_a_tree = std::ranges::none_of(unexplained_, [&](const Flows& flows) {
      return fits_known_links(flows) && is_held_up(probe_, flows, 3);
    });
  }

 private:
  NetworkMap usable_links() const {
    NetworkMap usable = map_;
    for (double& mbit : usable.node_mbit) {
      mbit = std::min(mbit, max_flow_mbit_);
    }
    return usable;
  }

  bool fits_known_links(const Flows& flows) const {
    const Topology tree = usable_links().topology();
    std::vector<double> expected;
    std::ranges::transform(flows, std::back_inserter(expected), &Flow::expected_mbit);
    const std::vector<double> loads = port_loads(tree, flows, expected);
    for (PortId port = 0; port < tree.port_count(); ++port) {
      if (loads[port] > 1.05 * tree.rate_of_port(port).mbit()) {
        return false;
      }
    }
    return true;
  }

  void attribute_bottleneck(const Flows& held) {
    const double mbit = measure_total(probe_, held);
    if (is_limited_in_total(held, mbit)) {
      max_total_mbit_ = std::min(max_total_mbit_, 0.9 * mbit);
      if (!probe_.nodes_share_cores()) {
        unexplained_.push_back(held);
      }
      return;
    }
    if (add_link(scaled_to(mbit, held))) {
      return;
    }
    if (held.size() == 1 && is_no_faster_elsewhere(held[0], mbit)) {
      max_flow_mbit_ = mbit;
    } else {
      unexplained_.push_back(held);
    }
  }

  // It asks twice, since a load that is lowered for nothing hides racks.
  bool is_limited_in_total(const Flows& held, double mbit) {
    return held.size() > 1 && !is_limited_by_direction(probe_, held, mbit, 1) &&
           !is_limited_by_direction(probe_, held, mbit, 1);
  }

  // The link may be the senders' uplink or the receivers'. The smaller side is the quicker to list.
  bool add_link(const Flows& filling) {
    const Topology tree = map_.topology();
    SideSurvey forward{probe_, tree, filling};
    SideSurvey backward{probe_, tree, reversed(filling)};
    const bool forward_first = forward.far_nodes() >= backward.far_nodes();
    const double mbit = expected_total(filling);
    return add_if_confirmed({(forward_first ? forward : backward).near_side(), mbit}) ||
           add_if_confirmed({(forward_first ? backward : forward).near_side(), mbit});
  }

  // A node on the wrong side would let more through than the flows that led to the cut did.
  bool add_if_confirmed(const Cut& cut) {
    NetworkMap with_cut = map_;
    const std::optional<std::size_t> place = with_cut.add(cut);
    const std::optional<double> mbit = place ? measure_cut(probe_, with_cut, *place) : std::nullopt;
    if (!mbit || *mbit > same_rate * cut.mbit) {
      return false;
    }
    with_cut.cuts[*place].mbit = *mbit;
    map_ = with_cut;
    return true;
  }

  // On a fast network one stream may not fill a link, wherever it goes.
  bool is_no_faster_elsewhere(const Flow& flow, double mbit) {
    const Topology tree = map_.topology();
    for (const int to : spread_over_racks(tree, map_.all_but({flow.from}))) {
      if (to != flow.to) {
        return measure_total(probe_, {{flow.from, to, mbit}}) < same_rate * mbit;
      }
    }
    return true;
  }

  FlowProbe& probe_;
  NetworkMap& map_;
  Random random_{1};
  double max_total_mbit_ = unlimited_mbit;
  double max_flow_mbit_ = unlimited_mbit;
  int failed_attempts_ = 0;
  std::vector<Flows> unexplained_;
};

// An uplink can seem to limit until those that really do are known. The widest go first.
void drop_idle_uplinks(NetworkMap& map) {
  std::ranges::stable_sort(map.cuts, {}, &Cut::mbit);
  for (std::size_t cut = map.cuts.size(); cut-- > 0;) {
    if (!can_fill(map, cut)) {
      map.cuts.erase(map.cuts.begin() + static_cast<std::ptrdiff_t>(cut));
    }
  }
}

NetworkMap search_from(FlowProbe& probe, NetworkMap map) {
  for (int pass = 0; pass < 2; ++pass) {
    const std::size_t known_cuts = map.cuts.size();
    if (map.nodes() >= min_nodes_for_racks) {
      RackSearch{probe, map}.run();
    }
    if (pass > 0 && map.cuts.size() == known_cuts) {
      break;
    }
    const std::vector<double> before = map.node_mbit;
    measure_node_rates(probe, map);
    // Nodes that are much faster than they seemed can fill more uplinks.
    if (std::ranges::equal(before, map.node_mbit,
                           [](double old, double mbit) { return mbit < 1.5 * old; })) {
      break;
    }
  }
  recheck_uplink_rates(probe, map);
  drop_idle_uplinks(map);
  return map;
}

}  // namespace

NetworkMap discover_network(FlowProbe& probe, int nodes, const std::vector<Nodes>& hint) {
  const NetworkMap one_switch = guess_node_rates(probe, nodes);
  NetworkMap hinted = one_switch;
  for (const Nodes& below : hint) {
    hinted.add({below});
  }
  if (!hinted.cuts.empty()) {
    measure_node_rates(probe, hinted);
    measure_uplink_rates(probe, hinted);
    drop_idle_uplinks(hinted);
    hinted = search_from(probe, hinted);
    if (hinted.fits_a_tree) {
      return rooted_at_centre(hinted);
    }
  }
  return rooted_at_centre(search_from(probe, one_switch));
}

NetworkMap search_on(FlowProbe& probe, const NetworkMap& known) {
  NetworkMap map{known.node_mbit};
  for (const Cut& cut : known.cuts) {
    map.add(cut);
  }
  if (map.nodes() >= min_nodes_for_racks) {
    RackSearch{probe, map}.run();
  }
  recheck_uplink_rates(probe, map);
  drop_idle_uplinks(map);
  return rooted_at_centre(map);
}

}  // namespace collbench

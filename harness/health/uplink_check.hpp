#pragma once

#include <optional>

#include "collectives/calibration/flow_probe.hpp"
#include "collectives/calibration/racks/network_map.hpp"
#include "harness/health/finding.hpp"

namespace collbench {

struct SlowUplink {
  Cut cut;
  double expected_mbit = 0;
};

// Measures the map's uplinks in both directions. Before it blames one, it searches for racks again
// at the probe's effort, since the uplinks that are like it may have been missed.
std::vector<SlowUplink> check_uplinks(FlowProbe& probe, NetworkMap& map,
                                      const std::optional<NetworkMap>& good_day);

Findings findings_of(const std::vector<SlowUplink>& slow, const Topology& tree, bool has_good_day);

}  // namespace collbench

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectives/model/platform/platform.hpp"

namespace collbench {

struct Scaling {
  std::optional<int> ranks;
  std::optional<int> ranks_per_node;
  // Both apply between nodes only.
  double latency_factor = 1;
  double rate_factor = 1;
};

// A platform that nobody has measured. Fewer ranks are the first ones; more repeat the nodes in
// their order, in racks like theirs, so the mix of speeds and the load on an uplink stay.
Platform scaled(const Platform& measured, const Scaling& scaling);

// A phrase for each way in which the scaled platform goes beyond what was measured.
std::vector<std::string> extrapolations(const Platform& measured, const Scaling& scaling);

}  // namespace collbench

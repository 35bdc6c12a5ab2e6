#pragma once

#include <optional>

#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/mpi/communicator.hpp"
#include "harness/health/finding.hpp"

namespace collbench {

// Half the round trip of an empty message, in microseconds, by node and node. 0 on the diagonal.
using PairMatrix = std::vector<std::vector<double>>;

struct LatencyCheck {
  PairMatrix one_way_us;
  Findings findings;
  int rounds = 0;
};

// Collective. Measures every pair of nodes, with each node in one pair of every round.
LatencyCheck check_latencies(const Communicator& ranks, const Platform& platform,
                             const std::optional<Platform>& good_day);

}  // namespace collbench

#pragma once

#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/mpi/communicator.hpp"
#include "harness/health/finding.hpp"

namespace collbench {

struct LossCheck {
  Findings findings;
  int rounds = 0;
};

// Collective, for three nodes or more. Bursts converge on each node in turn. One is blamed if it
// loses packets again and again, of bursts half as large as those that similar ports take whole.
LossCheck check_loss(const Communicator& ranks, const Platform& platform);

}  // namespace collbench

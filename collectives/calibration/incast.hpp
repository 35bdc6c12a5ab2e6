#pragma once

#include <optional>

#include "collectives/calibration/flow_probe.hpp"
#include "collectives/model/platform/topology.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// Flows that all send a block at once, and so converge on a port.
struct Incast {
  struct Outcome {
    bool has_stalled = false;
    // The longest wait of a ping that was not lost itself.
    Time queueing{};
  };

  const Topology& tree;
  Flows flows;
  // Sends empty messages through the same queue meanwhile.
  std::optional<Flow> ping;

  Time on_the_wire(Bytes total) const;
  // Collective, and the same on all ranks.
  Outcome send_burst(const Communicator& ranks, Bytes total) const;
};

// A sender whose last packets are lost waits this long before it sends them again.
inline constexpr std::chrono::milliseconds tcp_resend_time{200};

}  // namespace collbench

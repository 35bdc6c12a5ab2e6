#pragma once

#include <vector>

#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// The rate at which this rank can send when each sink takes what it can: its own link's, unless
// the sinks together are slower. Few bytes are in flight to each, so no switch queue overflows.
// The sinks call sink() of probes.hpp.
Rate probe_link(const Communicator& ranks, const std::vector<Rank>& sinks);

}  // namespace collbench

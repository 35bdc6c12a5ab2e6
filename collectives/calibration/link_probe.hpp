#pragma once

#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// The rate at which this rank can send to one peer, also within a node. Few bytes are in flight,
// so no switch queue overflows. The peer calls sink() of probes.hpp.
Rate probe_link(const Communicator& ranks, Rank peer);

}  // namespace collbench

#pragma once

#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench::preload {

// Collective. What to add to this rank's clock to read rank 0's. Ranks of one node share a clock,
// so between them it is exact; between nodes it is right to half the shortest round trip.
Time offset_to_first_rank(const Communicator& ranks);

}  // namespace collbench::preload

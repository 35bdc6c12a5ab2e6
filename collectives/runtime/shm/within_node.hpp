#pragma once

#include "collectives/runtime/shm/ring.hpp"
#include "collectives/runtime/variant.hpp"

// The collectives among the ranks of one node, numbered as on that node. Preparing one involves no
// other rank.
namespace collbench {

// Throws Unsupported for elements too large for the ring, whatever the node.
Prepared prepare_within_node(const Problem& problem, ShmRing& ring);

// Its cases, for at least two ranks and one byte.
Prepared shared_bcast(const Problem& problem, ShmRing& ring);
Prepared shared_gather(const Problem& problem, ShmRing& ring);
Prepared shared_reduction(const Problem& problem, ShmRing& ring);

// How many bytes of a call's data go into one message on the ring.
Bytes chunk_size(const Problem& problem);

}  // namespace collbench

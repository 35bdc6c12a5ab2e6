#pragma once

#include <optional>

#include "collectives/runtime/shm/peer_memory.hpp"
#include "collectives/runtime/shm/ring.hpp"
#include "collectives/runtime/variant.hpp"

// The collectives among the ranks of one node, numbered as on that node.
namespace collbench {

struct NodeMemory {
  NodeMemory(const Communicator& ranks, const Placement& placement) : ring{ranks, placement} {}

  ShmRing ring;
  // Probed for the first call that could use it.
  std::optional<PeerMemory> peers;
};

// Throws Unsupported for elements too large for the ring, whatever the node.
void require_small_elements(const Problem& problem);

// Collective over the node. Throws as above.
Prepared prepare_within_node(const Problem& problem, NodeMemory& memory);

// Its cases.
std::unique_ptr<Runnable> ring_copy(const Problem& problem, ShmRing& ring);
std::unique_ptr<Runnable> single_copy(const Problem& problem, ShmRing& ring, PeerMemory& peers);
Prepared ring_reduction(const Problem& problem, ShmRing& ring);

}  // namespace collbench

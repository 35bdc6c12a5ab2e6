#pragma once

#include <optional>
#include <string>

#include "collectives/runtime/mpi/placement.hpp"
#include "collectives/runtime/shm/within_node.hpp"

namespace collbench {

// The ranks of a communicator that are on this node. It lasts as long as the communicator.
class NodeGroup {
 public:
  // Collective the first time, then a look-up. Throws Unsupported under SimGrid.
  static NodeGroup& of(const Communicator& ranks);

  explicit NodeGroup(const Communicator& ranks) : placement_{find_placement(ranks)} {}

  const Placement& placement() const { return placement_; }

  // Collective over `ranks` the first time. Throws Unsupported on all, if any node has no window.
  NodeMemory& memory(const Communicator& ranks);

 private:
  Placement placement_;
  std::optional<NodeMemory> memory_;
  std::string refusal_;
};

}  // namespace collbench

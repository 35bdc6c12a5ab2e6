#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// Which ranks share a node, and so a link.
struct Placement {
  // Per rank; numbered in the order of their lowest ranks.
  std::vector<int> node_of;
  // Each node's lowest rank.
  std::vector<Rank> leaders;

  int nodes() const { return static_cast<int>(leaders.size()); }
};

// Collective. A borrowed communicator must be connected.
Placement find_placement(const Communicator& ranks);

// Nominal speeds on the real nodes.
Platform nominal_platform(const Placement& placement);

// Throws InputError, which names the platform's `file`.
void require_same_nodes(const Platform& platform, const Placement& placement,
                        const std::string& file);

// Collective: whether some machine has more ranks than they have cores to run on. Nodes that are
// containers on one machine count as that machine.
bool detect_oversubscription(const Communicator& ranks);

// Collective: the cores that the ranks have between them, if those are fewer than the ranks and all
// in one machine.
std::optional<int> count_shared_cores(const Communicator& ranks);

// Collective. What the hosts are without their names, which change from job to job.
std::string describe_node_kind(const Communicator& ranks, const Placement& placement);

}  // namespace collbench

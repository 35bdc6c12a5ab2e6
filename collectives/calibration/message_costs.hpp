#pragma once

#include <vector>

#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/runtime/mpi/placement.hpp"

// Overheads and latencies. Each function is collective.
namespace collbench {

// Sets each rank's overheads and latency from exchanges with one peer. Returns the latency of each
// rank's whole path to that peer.
std::vector<Time> measure_small_messages(const Communicator& ranks, const Placement& placement,
                                         Platform& platform);

// Once the racks are known: moves the uplinks' part of those paths from the ranks to the racks.
void measure_uplink_latencies(const Communicator& ranks, const Placement& placement,
                              std::vector<Time> paths, Platform& platform);

Path measure_path(const Communicator& ranks, const Platform& platform, Rank from, Rank to);

// The slopes from the overheads of a word to those of a message that is still sent eagerly.
// Only `rank` gets them.
Overheads with_byte_costs(const Communicator& ranks, const Platform& platform, Rank rank,
                          Rank peer);
void measure_byte_costs(const Communicator& ranks, const Placement& placement, Platform& platform);

}  // namespace collbench

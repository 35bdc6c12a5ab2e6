#pragma once

#include <vector>

#include "collectives/algorithms/parameters.hpp"
#include "collectives/model/platform/topology.hpp"
#include "collectives/schedule/traffic.hpp"

// How much may be queued on its way to a receiver: by the parameter `queue` or else by the
// platform.
namespace collbench {

// The depth of queue to plan for. Even where nothing is lost it is short, which keeps tokens and
// acknowledgements prompt.
Bytes planned_queue(const Platform& platform);

// For a receiver that has its ports to itself.
Bytes queue_allowance(const Parameters& parameters, const Platform& platform);

// What the rank's link carries while a token goes out and its piece comes back.
Bytes round_trip_volume(const Topology& topology, const Platform& platform, Rank rank);

// By node, for each of its ranks, whatever the traffic: the ranks below a link share its queue.
std::vector<Bytes> even_queue_shares(const Topology& topology, const Parameters& parameters,
                                     const Platform& platform);

// By rank. Receivers whose traffic passes the same port divide its queue by their volumes, so
// together they cannot overflow it.
std::vector<Bytes> queue_shares(const Traffic& traffic, const Topology& topology,
                                const Parameters& parameters, const Platform& platform);

}  // namespace collbench

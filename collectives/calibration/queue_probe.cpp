#include "collectives/calibration/queue_probe.hpp"

#include <algorithm>

#include "collectives/calibration/incast.hpp"
#include "collectives/calibration/racks/loads.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

constexpr std::size_t max_senders = 16;
constexpr Bytes smallest_burst = 64 * KiB;
constexpr Bytes largest_burst = MiB;

// Nodes from beyond the link send to those below it. One more pings through the queue.
Incast incast_through(const Topology& tree, LinkId link) {
  Nodes below;
  Nodes beyond;
  for (int node = 0; node < tree.nodes(); ++node) {
    (tree.is_below(node, link) ? below : beyond).push_back(node);
  }
  Incast incast{tree};
  for (const int from : spread_over_racks(tree, beyond)) {
    if (incast.flows.size() < max_senders) {
      incast.flows.push_back({from, below[incast.flows.size() % below.size()]});
    }
  }
  if (incast.flows.size() > 2) {
    incast.ping = incast.flows.back();
    incast.flows.pop_back();
  }
  return incast;
}

// TCP often repairs a loss at once, so a stall comes only far past the queue's depth. The pings
// show the depth itself. Deep queues cost one burst of each size.
std::optional<Bytes> queue_depth(const Communicator& ranks, const Topology& tree, LinkId link) {
  const Incast incast = incast_through(tree, link);
  for (Bytes total = smallest_burst;
       total <= largest_burst && incast.on_the_wire(total) < tcp_resend_time; total *= 2) {
    std::vector bursts{incast.send_burst(ranks, total)};
    // One stall may be the machine's.
    while (bursts[0].has_stalled && bursts.size() < 4) {
      if (bursts.emplace_back(incast.send_burst(ranks, total)).has_stalled) {
        const Bytes queued = tree[link].rate.bytes_in(
            std::ranges::min(bursts, {}, &Incast::Outcome::queueing).queueing);
        return queued > 0 ? std::clamp(queued / KiB * KiB, smallest_burst / 4, total / 2)
                          : total / 2;
      }
    }
  }
  return std::nullopt;
}

LinkId slowest_link(const Topology& tree, LinkId first, LinkId end) {
  LinkId slowest = first;
  for (LinkId link = first; link < end; ++link) {
    slowest = tree[link].rate < tree[slowest].rate ? link : slowest;
  }
  return slowest;
}

}  // namespace

std::optional<Bytes> measure_port_queue(const Communicator& ranks, const Platform& platform) {
  if (platform.nodes() < 3 || time_is_simulated()) {
    return std::nullopt;
  }
  const Topology tree{platform};
  std::optional<Bytes> depth = queue_depth(ranks, tree, slowest_link(tree, 0, tree.nodes()));
  if (tree.has_uplinks()) {
    const LinkId uplink = slowest_link(tree, tree.nodes(), tree.link_count());
    if (const std::optional<Bytes> at_uplink = queue_depth(ranks, tree, uplink)) {
      depth = std::min(depth.value_or(*at_uplink), *at_uplink);
    }
  }
  return depth;
}

}  // namespace collbench

#include "collectives/calibration/queue_probe.hpp"

#include <algorithm>

#include "collectives/calibration/probes.hpp"
#include "collectives/calibration/racks/loads.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_senders = 16;
constexpr Bytes smallest_burst = 64 * KiB;
constexpr Bytes largest_burst = MiB;
// A sender whose last packets are lost waits 200 ms before it sends them again.
constexpr Time stall = 100ms;
constexpr Time longest_try = 200ms;
constexpr int pings = 32;

struct Burst {
  bool has_stalled = false;
  // The most that a ping found waiting before it.
  Bytes queued = 0;
};

// Nodes from beyond a link send to those below it, all at once. One more pings through the queue.
class Incast {
 public:
  Incast(const Communicator& ranks, const Topology& tree, LinkId link)
      : ranks_{ranks}, tree_{tree}, rate_{tree[link].rate} {
    Nodes below;
    Nodes beyond;
    for (int node = 0; node < tree.nodes(); ++node) {
      (tree.is_below(node, link) ? below : beyond).push_back(node);
    }
    for (const int from : spread_over_racks(tree, beyond)) {
      if (flows_.size() < max_senders) {
        flows_.push_back({from, below[flows_.size() % below.size()]});
      }
    }
    if (flows_.size() > 2) {
      ping_ = flows_.back();
      flows_.pop_back();
    }
  }

  // TCP often repairs a loss at once, so a stall comes only far past the queue's depth. The pings
  // show the depth itself. Deep queues cost one burst of each size.
  std::optional<Bytes> queue_depth() const {
    for (Bytes total = smallest_burst; total <= largest_burst && on_the_wire(total) < longest_try;
         total *= 2) {
      std::vector<Burst> bursts{send_burst(total)};
      // One stall may be the machine's.
      while (bursts[0].has_stalled && bursts.size() < 4) {
        if (bursts.emplace_back(send_burst(total)).has_stalled) {
          const Bytes queued = std::ranges::min(bursts, {}, &Burst::queued).queued;
          return queued > 0 ? std::clamp(queued / KiB * KiB, smallest_burst / 4, total / 2)
                            : total / 2;
        }
      }
    }
    return std::nullopt;
  }

 private:
  Bytes block_of(Bytes total) const { return total / std::ssize(flows_); }
  Rank leader(int node) const { return tree_.ranks_on(node).front(); }

  Time on_the_wire(Bytes total) const {
    const std::vector<double> blocks = port_loads(tree_, flows_, std::vector(flows_.size(), 1.0));
    Time longest{};
    for (PortId port = 0; port < tree_.port_count(); ++port) {
      const Bytes size = static_cast<Bytes>(blocks[port]) * block_of(total);
      longest = std::max(longest, tree_.rate_of_port(port).time_for(size));
    }
    return longest;
  }

  // The longest wait of a ping that was not lost itself.
  Time send_pings(Time start, Time span) const {
    Time longest{};
    for (int ping = 0; ping < pings; ++ping) {
      const Time sent = spin_until(start + ping * span / pings);
      check_mpi(PMPI_Ssend(nullptr, 0, MPI_BYTE, leader(ping_->to), payload_tag, ranks_.handle()));
      const Time waited = now() - sent;
      longest = waited < longest_try ? std::max(longest, waited) : longest;
    }
    return longest;
  }

  Burst send_burst(Bytes total) const {
    std::vector<std::vector<std::byte>> blocks;
    std::vector<MPI_Request> requests;
    const auto post = [&](const Flow& flow, Bytes size) {
      if (ranks_.rank() == leader(flow.to)) {
        check_mpi(PMPI_Irecv(blocks.emplace_back(size).data(), to_count(size), MPI_BYTE,
                             leader(flow.from), payload_tag, ranks_.handle(),
                             &requests.emplace_back()));
      } else if (ranks_.rank() == leader(flow.from) && size > 0) {
        check_mpi(PMPI_Isend(blocks.emplace_back(size).data(), to_count(size), MPI_BYTE,
                             leader(flow.to), payload_tag, ranks_.handle(),
                             &requests.emplace_back()));
      }
    };
    for (int ping = 0; ping_ && ping < pings; ++ping) {
      post(*ping_, 0);
    }
    const Time span = on_the_wire(total);
    ranks_.barrier();
    const Time start = now();
    for (const Flow& flow : flows_) {
      post(flow, block_of(total));
    }
    const bool is_pinging = ping_ && ranks_.rank() == leader(ping_->from);
    const Time waited = is_pinging ? send_pings(start, span) : Time{};
    check_mpi(PMPI_Waitall(to_count(std::ssize(requests)), requests.data(), MPI_STATUSES_IGNORE));
    const Time taken = ranks_.max(now() - start);
    return {taken > span + stall, rate_.bytes_in(ranks_.max(waited))};
  }

  const Communicator& ranks_;
  const Topology& tree_;
  Rate rate_;
  Flows flows_;
  std::optional<Flow> ping_;
};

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
  std::optional<Bytes> depth =
      Incast{ranks, tree, slowest_link(tree, 0, tree.nodes())}.queue_depth();
  if (tree.has_uplinks()) {
    const Incast uplink{ranks, tree, slowest_link(tree, tree.nodes(), tree.link_count())};
    if (const std::optional<Bytes> at_uplink = uplink.queue_depth()) {
      depth = std::min(depth.value_or(*at_uplink), *at_uplink);
    }
  }
  return depth;
}

}  // namespace collbench

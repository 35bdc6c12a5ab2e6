#include "collectives/calibration/incast.hpp"

#include <algorithm>

#include "collectives/calibration/probes.hpp"
#include "collectives/calibration/racks/loads.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {
namespace {

constexpr int pings = 32;

Time send_pings(const Communicator& ranks, Rank to, Time start, Time span) {
  Time longest{};
  for (int ping = 0; ping < pings; ++ping) {
    const Time sent = spin_until(start + ping * span / pings);
    check_mpi(PMPI_Ssend(nullptr, 0, MPI_BYTE, to, payload_tag, ranks.handle()));
    const Time waited = now() - sent;
    longest = waited < tcp_resend_time ? std::max(longest, waited) : longest;
  }
  return longest;
}

}  // namespace

Time Incast::on_the_wire(Bytes total) const {
  const std::vector<double> blocks = port_loads(tree, flows, std::vector(flows.size(), 1.0));
  Time longest{};
  for (PortId port = 0; port < tree.port_count(); ++port) {
    const Bytes size = static_cast<Bytes>(blocks[port]) * (total / std::ssize(flows));
    longest = std::max(longest, tree.rate_of_port(port).time_for(size));
  }
  return longest;
}

Incast::Outcome Incast::send_burst(const Communicator& ranks, Bytes total) const {
  const auto leader = [&](int node) { return tree.ranks_on(node).front(); };
  std::vector<std::vector<std::byte>> blocks;
  std::vector<MPI_Request> requests;
  const auto post = [&](const Flow& flow, Bytes size) {
    if (ranks.rank() == leader(flow.to)) {
      check_mpi(PMPI_Irecv(blocks.emplace_back(size).data(), to_count(size), MPI_BYTE,
                           leader(flow.from), payload_tag, ranks.handle(),
                           &requests.emplace_back()));
    } else if (ranks.rank() == leader(flow.from) && size > 0) {
      check_mpi(PMPI_Isend(blocks.emplace_back(size).data(), to_count(size), MPI_BYTE,
                           leader(flow.to), payload_tag, ranks.handle(), &requests.emplace_back()));
    }
  };
  for (int count = 0; ping && count < pings; ++count) {
    post(*ping, 0);
  }
  const Time span = on_the_wire(total);
  ranks.barrier();
  const Time start = now();
  for (const Flow& flow : flows) {
    post(flow, total / std::ssize(flows));
  }
  const bool is_pinging = ping && ranks.rank() == leader(ping->from);
  const Time waited = is_pinging ? send_pings(ranks, leader(ping->to), start, span) : Time{};
  check_mpi(PMPI_Waitall(to_count(std::ssize(requests)), requests.data(), MPI_STATUSES_IGNORE));
  const Time taken = ranks.max(now() - start);
  return {taken > span + tcp_resend_time / 2, ranks.max(waited)};
}

}  // namespace collbench

#include "collectives/trace/record/clock_offset.hpp"

#include "collectives/runtime/mpi/clock.hpp"

namespace collbench::preload {
namespace {

constexpr int round_trips = 10;

void tell_time(const Communicator& nodes, Rank asker, Time offset) {
  for (int trip = 0; trip < round_trips; ++trip) {
    check_mpi(PMPI_Recv(nullptr, 0, MPI_BYTE, asker, 0, nodes.handle(), MPI_STATUS_IGNORE));
    const Time time = now() + offset;
    check_mpi(PMPI_Send(&time, sizeof time, MPI_BYTE, asker, 0, nodes.handle()));
  }
}

Time ask_offset(const Communicator& nodes, Rank teller) {
  Time shortest = Time::max();
  Time offset{};
  for (int trip = 0; trip < round_trips; ++trip) {
    Time told{};
    const Time asked = now();
    check_mpi(PMPI_Sendrecv(nullptr, 0, MPI_BYTE, teller, 0, &told, sizeof told, MPI_BYTE, teller,
                            0, nodes.handle(), MPI_STATUS_IGNORE));
    if (const Time taken = now() - asked; taken < shortest) {
      shortest = taken;
      offset = told - (asked + taken / 2);
    }
  }
  return offset;
}

}  // namespace

Time offset_to_first_rank(const Communicator& ranks) {
  const Communicator node = ranks.on_this_node();
  const Communicator nodes = ranks.split(node.is_first() ? 0 : 1);
  Time offset{};
  // The nodes that know the time double in each round.
  for (int known = 1; node.is_first() && known < nodes.size(); known *= 2) {
    if (nodes.rank() < known && nodes.rank() + known < nodes.size()) {
      tell_time(nodes, nodes.rank() + known, offset);
    } else if (nodes.rank() >= known && nodes.rank() < 2 * known) {
      offset = ask_offset(nodes, nodes.rank() - known);
    }
  }
  return node.broadcast(offset);
}

}  // namespace collbench::preload

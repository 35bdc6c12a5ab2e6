#include "collectives/engine/arguments/call_layout.hpp"

#include <algorithm>
#include <climits>

#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {
namespace {

bool is_valid(const Side& side, bool by_peer, int ranks) {
  if (side.type == MPI_DATATYPE_NULL || side.type == MPI_Datatype{} ||
      side.buffer == MPI_IN_PLACE) {
    return false;
  }
  if (!by_peer) {
    return side.count >= 0;
  }
  return side.counts != nullptr && side.displacements != nullptr &&
         std::all_of(side.counts, side.counts + ranks, [](int count) { return count >= 0; });
}

}  // namespace

std::optional<CallLayout> layout_of_call(const Arguments& call, Rank rank, int ranks) {
  using enum Collective;
  const Collective collective = call.collective;
  const bool receives = collective == bcast || !has_root(collective) || rank == call.root;
  const bool sends = collective != bcast && !(receives && call.in_place());
  if (call.root < 0 || call.root >= ranks ||
      (sends && !is_valid(call.send, collective == alltoallv, ranks)) ||
      (receives && !is_valid(call.receive, has_traffic(collective), ranks)) ||
      (combines(collective) && (call.op == MPI_OP_NULL || call.op == MPI_Op{}))) {
    return std::nullopt;
  }
  CallLayout layout;
  if (sends) {
    layout.send = shape_of(call.send.type);
  }
  if (receives) {
    layout.receive = sends && call.send.type == call.receive.type ? layout.send  //
                                                                  : shape_of(call.receive.type);
  }
  layout.has_stable_handles = layout.send.is_predefined && layout.receive.is_predefined;
  if (has_traffic(collective)) {
    return layout;
  }
  // MPI forbids a gather's root more room than is sent, but libraries let it pass. Only the root
  // sees it, so it must go by what is sent, as the others do.
  const Bytes room = receives ? call.receive.count * layout.receive.size : 0;
  layout.bytes = sends ? call.send.count * layout.send.size : room;
  if (combines(collective)) {
    int commutative = 0;
    check_mpi(PMPI_Op_commutative(call.op, &commutative));
    layout.commutative = commutative != 0;
    layout.element_size = std::max(layout.send.size, layout.receive.size);
    layout.has_stable_handles = layout.has_stable_handles && is_predefined(call.op);
  }
  // Only allreduce is planned in place: elsewhere the root alone knows that it is.
  const bool input_is_apart =
      collective == bcast || !receives ||
      (call.in_place() ? collective == allreduce : call.send.buffer != call.receive.buffer);
  layout.is_direct = layout.send.is_plain() && layout.receive.is_plain() && input_is_apart &&
                     (!receives || room == layout.bytes);
  return layout;
}

bool can_combine(const Arguments& call, const CallLayout& layout) {
  if (!is_predefined(call.op)) {
    return layout.element_size <= INT_MAX;
  }
  // These take only predefined types, so all ranks see the padding of MPI_DOUBLE_INT alike.
  return layout.send.is_plain() && layout.receive.is_plain() && can_reduce(call.send.type, call.op);
}

}  // namespace collbench

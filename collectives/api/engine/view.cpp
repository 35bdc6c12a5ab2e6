#include "collectives/api/engine/view.hpp"

#include <algorithm>
#include <climits>

#include "collectives/runtime/communicator.hpp"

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

std::optional<View> view_of(const Arguments& call, Rank rank, int ranks) {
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
  View view;
  if (sends) {
    view.send = shape_of(call.send.type);
  }
  if (receives) {
    view.receive = sends && call.send.type == call.receive.type ? view.send  //
                                                                : shape_of(call.receive.type);
  }
  view.is_lasting = view.send.is_predefined && view.receive.is_predefined;
  if (has_traffic(collective)) {
    return view;
  }
  // MPI forbids a gather's root more room than is sent, but libraries let it pass. Only the root
  // sees it, so it must go by what is sent, as the others do.
  const Bytes room = receives ? call.receive.count * view.receive.size : 0;
  view.bytes = sends ? call.send.count * view.send.size : room;
  if (combines(collective)) {
    int commutative = 0;
    check_mpi(PMPI_Op_commutative(call.op, &commutative));
    view.commutative = commutative != 0;
    view.element_size = std::max(view.send.size, view.receive.size);
    view.is_lasting = view.is_lasting && is_predefined(call.op);
  }
  // Only allreduce is planned in place: elsewhere the root alone knows that it is.
  const bool input_is_apart =
      collective == bcast || !receives ||
      (call.in_place() ? collective == allreduce : call.send.buffer != call.receive.buffer);
  view.is_direct = view.send.is_plain() && view.receive.is_plain() && input_is_apart &&
                   (!receives || room == view.bytes);
  return view;
}

bool can_combine(const Arguments& call, const View& view) {
  if (!is_predefined(call.op)) {
    return view.element_size <= INT_MAX;
  }
  // These take only predefined types, so all ranks see the padding of MPI_DOUBLE_INT alike.
  return view.send.is_plain() && view.receive.is_plain() && can_reduce(call.send.type, call.op);
}

}  // namespace collbench

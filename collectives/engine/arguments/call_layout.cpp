#include "collectives/engine/arguments/call_layout.hpp"

#include <algorithm>
#include <climits>

#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {
namespace {

bool is_valid(const Side& side, Collective collective, bool has_block_per_peer, int ranks) {
  const CollectiveSpec& spec = spec_of(collective);
  if (side.buffer == MPI_IN_PLACE ||
      (spec.has_type_per_block ? side.types == nullptr : !is_a_type(side.type))) {
    return false;
  }
  if (spec.sizes == Sizes::equal || (!has_block_per_peer && !combines(collective))) {
    return side.count >= 0;
  }
  if (side.counts == nullptr || (side.displacements == nullptr && !combines(collective))) {
    return false;
  }
  for (Rank peer = 0; peer < ranks; ++peer) {
    if (side.counts[peer] < 0 || (side.counts[peer] > 0 && !is_a_type(type_for(side, peer)))) {
      return false;
    }
  }
  return true;
}

bool is_valid(const Arguments& call, UsedSides used, int ranks) {
  const Collective collective = call.collective;
  return call.root >= 0 && call.root < ranks &&
         (!used.send ||
          is_valid(call.send, collective, sends_a_block_per_peer(collective), ranks)) &&
         (!used.receive ||
          is_valid(call.receive, collective, receives_a_block_per_peer(collective), ranks)) &&
         (!combines(collective) || (call.op != MPI_OP_NULL && call.op != MPI_Op{}));
}

// These two set the layout's bytes, and tell whether the blocks fill both sides without a gap.
bool measure_blocks(const Arguments& call, CallLayout& layout) {
  const UsedSides used = layout.used;
  const Bytes sent = used.send ? call.send.count * layout.send.size : 0;
  const Bytes room = used.receive ? call.receive.count * layout.receive.size : 0;
  layout.bytes = goes_by_send_side(call.collective, used) ? sent : room;
  return !used.send || !used.receive || sent == room;
}

bool measure_shares(const Arguments& call, CallLayout& layout, Rank rank, int ranks) {
  const Side& all = call.receive;
  bool is_dense = !layout.used.send ||
                  block_size(call.send, layout.send, rank) == block_size(all, layout.receive, rank);
  std::int64_t elements = 0;
  for (Rank peer = 0; peer < ranks; ++peer) {
    is_dense = is_dense && (all.displacements == nullptr || all.counts[peer] == 0 ||
                            all.displacements[peer] == elements);
    elements += all.counts[peer];
  }
  layout.bytes = elements * layout.receive.size;
  return is_dense;
}

bool buffers_suit_a_plan(const Arguments& call, UsedSides used) {
  if (used.input_is_in_output) {
    return spec_of(call.collective).in_place == InPlace::always ||
           is_planned_in_place(call.collective);
  }
  return !used.keeps_its_block &&
         (!used.send || !used.receive || call.send.buffer != call.receive.buffer);
}

}  // namespace

std::optional<CallLayout> layout_of_call(const Arguments& call, Rank rank, int ranks) {
  const Collective collective = call.collective;
  const UsedSides used = used_sides(call, rank == call.root);
  if (!is_valid(call, used, ranks)) {
    return std::nullopt;
  }
  CallLayout layout{.used = used};
  if (spec_of(collective).has_type_per_block) {
    return layout;
  }
  if (used.send) {
    layout.send = shape_of(call.send.type);
  }
  if (used.receive) {
    const bool is_same = used.send && call.send.type == call.receive.type;
    layout.receive = is_same ? layout.send : shape_of(call.receive.type);
  }
  layout.has_stable_handles = layout.send.is_predefined && layout.receive.is_predefined;
  if (has_traffic(collective)) {
    return layout;
  }
  const bool is_dense = has_shares(collective) ? measure_shares(call, layout, rank, ranks)
                                               : measure_blocks(call, layout);
  if (combines(collective)) {
    int commutative = 0;
    check_mpi(PMPI_Op_commutative(call.op, &commutative));
    layout.commutative = commutative != 0;
    layout.element_size = std::max(layout.send.size, layout.receive.size);
    layout.arithmetic = arithmetic_of(call.send.type, call.op, ranks);
    layout.has_stable_handles =
        layout.has_stable_handles && layout.arithmetic != Arithmetic::user_defined;
  }
  layout.is_direct = is_dense && layout.send.is_plain() && layout.receive.is_plain() &&
                     buffers_suit_a_plan(call, used);
  return layout;
}

bool has_derived_type(const Arguments& call, Rank rank) {
  const UsedSides used = used_sides(call, rank == call.root);
  const auto is_derived = [](MPI_Datatype type) { return is_a_type(type) && !is_predefined(type); };
  return (used.send && is_derived(call.send.type)) ||
         (used.receive && is_derived(call.receive.type));
}

Bytes block_size(const Side& side, const TypeShape& shape, Rank peer) {
  const int count = count_for(side, peer);
  MPI_Count element = shape.size;
  if (side.types != nullptr && count > 0) {
    check_mpi(PMPI_Type_size_x(side.types[peer], &element));
  }
  return count * element;
}

bool can_combine(const Arguments& call, const CallLayout& layout) {
  if (!is_predefined_op(call.op)) {
    return layout.element_size <= INT_MAX;
  }
  // These take only predefined types, so all ranks see the padding of MPI_DOUBLE_INT alike.
  return layout.send.is_plain() && layout.receive.is_plain() && can_reduce(call.send.type, call.op);
}

}  // namespace collbench

#pragma once

#include "collectives/base/units.hpp"
#include "collectives/runtime/native/arguments.hpp"

// What the two sides of a call's arguments stand for, by the collective's row.
namespace collbench {

constexpr bool sends_a_block_per_peer(Collective collective) {
  return spec_of(collective).input == Input::block_per_receiver;
}

constexpr bool receives_a_block_per_peer(Collective collective) {
  return spec_of(collective).sources == Sources::all && !combines(collective);
}

// Whether MPI lets either all ranks pass MPI_IN_PLACE or none, so that a plan may depend on it.
// In a reduce_scatter each rank may choose, as one with an empty share needs no output buffer.
// Blocks that differ by pair are copied aside with or without a plan's help.
constexpr bool is_planned_in_place(Collective collective) {
  return spec_of(collective).in_place == InPlace::optional && !has_root(collective) &&
         !has_traffic(collective) && !(combines(collective) && has_shares(collective));
}

// Which sides MPI reads on one rank. The others may be garbage.
struct UsedSides {
  bool send = false;
  bool receive = false;
  // The receive side describes the rank's input too.
  bool input_is_in_output = false;
  // The root of a scatter has no output.
  bool keeps_its_block = false;
};

[[gnu::always_inline]] inline UsedSides used_sides(const Arguments& call, bool is_root) {
  const CollectiveSpec& spec = spec_of(call.collective);
  if (!has_size(call.collective)) {
    return {};
  }
  const bool gives = spec.sources != Sources::root || is_root;
  const bool gets = spec.receivers != Receivers::root || is_root;
  const bool in_output = gives && (spec.in_place == InPlace::always ||
                                   (spec.in_place == InPlace::optional && gets && call.in_place()));
  const bool keeps = spec.in_place == InPlace::root_keeps_its_block && is_root &&
                     call.receive.buffer == MPI_IN_PLACE;
  return {gives && !in_output, gets && !keeps, in_output, keeps};
}

// Which side tells a block's size. MPI forbids a receiver more room than is sent, but libraries let
// it pass. So a rank goes by what it sends, except that a scatter's root has to agree with those
// that only receive.
constexpr bool goes_by_send_side(Collective collective, UsedSides used) {
  return used.send && !(used.receive && spec_of(collective).sources == Sources::root);
}

inline bool is_a_type(MPI_Datatype type) {
  return type != MPI_DATATYPE_NULL && type != MPI_Datatype{};
}

inline int count_for(const Side& side, Rank peer) {
  return side.counts != nullptr ? side.counts[peer] : side.count;
}

inline MPI_Datatype type_for(const Side& side, Rank peer) {
  return side.types != nullptr ? side.types[peer] : side.type;
}

}  // namespace collbench

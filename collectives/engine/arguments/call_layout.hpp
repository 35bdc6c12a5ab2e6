#pragma once

#include <numeric>
#include <optional>

#include "collectives/engine/arguments/datatypes.hpp"
#include "collectives/engine/arguments/sides.hpp"

namespace collbench {

// How one rank's arguments lay its data out. Peers may see other types and other gaps.
struct CallLayout {
  // Left empty where MPI ignores the side, or each block has its own type.
  TypeShape send;
  TypeShape receive;
  // The same on all ranks: of one block, or of all shares. No bytes where counts differ by pair.
  Bytes bytes = 0;
  Bytes element_size = 1;
  bool commutative = true;
  Arithmetic arithmetic = Arithmetic::exact;
  // The caller's two pointers can go to a plan as they are.
  bool is_direct = false;
  // The same handles will mean the same in any later call.
  bool has_stable_handles = false;
  UsedSides used;
};

// Nothing for arguments that are in error, which the MPI library should get to report.
std::optional<CallLayout> layout_of_call(const Arguments& call, Rank rank, int ranks);

// The layout's bytes alone, which are far quicker to find. 0 or less for arguments in error.
[[gnu::always_inline]] inline Bytes bytes_of_call(const Arguments& call, Rank rank, int ranks) {
  if (has_traffic(call.collective) || !has_size(call.collective)) {
    return 0;
  }
  const bool is_sent = !has_shares(call.collective) &&
                       goes_by_send_side(call.collective, used_sides(call, rank == call.root));
  MPI_Datatype type = is_sent ? call.send.type : call.receive.type;
  std::int64_t elements = is_sent ? call.send.count : call.receive.count;
  if (has_shares(call.collective) && call.receive.counts != nullptr) {
    elements = std::accumulate(call.receive.counts, call.receive.counts + ranks, std::int64_t{0});
  }
  MPI_Count size = 0;
  if (is_a_type(type) && call.root >= 0 && call.root < ranks) {
    PMPI_Type_size_x(type, &size);
  }
  return elements * size;
}

// Whether a type that the call uses on this rank is derived.
bool has_derived_type(const Arguments& call, Rank rank);

// The size of a peer's block on a side that has this shape.
Bytes block_size(const Side& side, const TypeShape& shape, Rank peer);

// For a reduction: whether plans can do it. The answer is the same on all ranks.
bool can_combine(const Arguments& call, const CallLayout& layout);

}  // namespace collbench

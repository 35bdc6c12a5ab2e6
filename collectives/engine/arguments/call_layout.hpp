#pragma once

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
  // The caller's two pointers can go to a plan as they are.
  bool is_direct = false;
  // The same handles will mean the same in any later call.
  bool has_stable_handles = false;
  UsedSides used;
};

// Nothing for arguments that are in error, which the MPI library should get to report.
std::optional<CallLayout> layout_of_call(const Arguments& call, Rank rank, int ranks);

// The size of a peer's block on a side that has this shape.
Bytes block_size(const Side& side, const TypeShape& shape, Rank peer);

// For a reduction: whether plans can do it. The answer is the same on all ranks.
bool can_combine(const Arguments& call, const CallLayout& layout);

}  // namespace collbench

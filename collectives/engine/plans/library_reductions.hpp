#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "collectives/engine/arguments/datatypes.hpp"
#include "collectives/schedule/collective.hpp"

namespace collbench {

// The inexact reductions that the MPI library has served on a communicator. They must stay there to
// keep their bits. Sizes within one power of two count as one, which bounds the memory.
class LibraryReductions {
 public:
  void add(Collective collective, Bytes bytes, Arithmetic arithmetic) {
    sizes_[collective][index_of(arithmetic)] |= bit_of(bytes, arithmetic);
  }
  bool contains(Collective collective, Bytes bytes, Arithmetic arithmetic) const {
    return (sizes_[collective][index_of(arithmetic)] & bit_of(bytes, arithmetic)) != 0;
  }

 private:
  static int index_of(Arithmetic inexact) { return inexact == Arithmetic::user_defined ? 1 : 0; }
  static std::uint32_t bit_of(Bytes bytes, Arithmetic arithmetic) {
    const auto size = static_cast<std::uint32_t>(std::clamp<Bytes>(bytes, 0, UINT32_MAX));
    return arithmetic == Arithmetic::exact ? 0 : std::bit_floor(size);
  }

  ByCollective<std::array<std::uint32_t, 2>> sizes_;
};

}  // namespace collbench

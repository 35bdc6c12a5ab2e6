#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "collectives/engine/arguments/datatypes.hpp"
#include "collectives/runtime/native/arguments.hpp"
#include "collectives/schedule/traffic.hpp"

namespace collbench {

// The blocks of a packed buffer, as they lie in the caller's memory.
class UserBlocks {
 public:
  // Without a block per peer, the one block starts the buffer. Throws MpiError if one does not fit.
  void locate(const Side& side, const TypeShape& shape, std::span<const Block> blocks,
              bool has_block_per_peer);
  void clear() { pieces_.clear(); }

  Bytes size() const { return pieces_.empty() ? 0 : pieces_.back().offset + pieces_.back().size; }
  // MPI libraries also judge a buffer by its first byte.
  bool starts_in_host_memory() const;
  // Null unless they lie just as they would when packed.
  std::byte* as_packed() const;

  std::byte* pack_into(std::byte* packed) const;
  void unpack_from(const std::byte* packed) const;

 private:
  struct Piece {
    // In the packed buffer.
    Bytes offset;
    Bytes size;
    // An integer, because the buffer may be MPI_BOTTOM.
    std::uintptr_t origin;
    Bytes first_byte;
    MPI_Datatype type;
    int count;
    bool is_packed;

    std::byte* at(Bytes shift) const { return reinterpret_cast<std::byte*>(origin + shift); }
  };

  std::vector<Piece> pieces_;
};

}  // namespace collbench

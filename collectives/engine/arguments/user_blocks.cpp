#include "collectives/engine/arguments/user_blocks.hpp"

#include <cstring>
#include <optional>

#include "collectives/engine/arguments/device_memory.hpp"
#include "collectives/engine/arguments/sides.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {
namespace {

// In bytes, on a side that has a block for each peer.
Bytes displacement_of(const Block& block, const Side& side, const TypeShape& shape) {
  if (side.displacements != nullptr) {
    return side.displacements[block.peer] * (side.types != nullptr ? Bytes{1} : shape.extent);
  }
  const std::int64_t elements_before =
      side.counts != nullptr ? block.offset / shape.size : std::int64_t{block.peer} * side.count;
  return elements_before * shape.extent;
}

int elements_in(const Block& block, int room, const TypeShape& shape) {
  // A division would show in the time of a small call.
  if (block.size == room * shape.size) [[likely]] {
    return room;
  }
  if (block.size > room * shape.size || block.size % shape.size != 0) {
    throw MpiError{MPI_ERR_TRUNCATE};
  }
  return static_cast<int>(block.size / shape.size);
}

}  // namespace

void UserBlocks::locate(const Side& side, const TypeShape& shape, std::span<const Block> blocks,
                        bool has_block_per_peer) {
  pieces_.clear();
  const TypeShape* own = &shape;
  std::optional<TypeShape> of_block;
  for (const Block& block : blocks) {
    const int room = count_for(side, block.peer);
    MPI_Datatype type = type_for(side, block.peer);
    if (side.types != nullptr && room > 0 && (pieces_.empty() || pieces_.back().type != type)) {
      own = &of_block.emplace(shape_of(type));
    }
    Piece& piece = pieces_.emplace_back();
    piece.offset = block.offset;
    piece.size = block.size;
    piece.count = elements_in(block, room, *own);
    piece.origin = reinterpret_cast<std::uintptr_t>(side.buffer) +
                   (has_block_per_peer ? displacement_of(block, side, *own) : 0);
    piece.first_byte = own->first_byte;
    piece.type = type;
    piece.is_packed = own->is_packed(piece.count);
  }
}

bool UserBlocks::starts_in_host_memory() const {
  return pieces_.empty() || is_host_memory(pieces_[0].at(pieces_[0].first_byte));
}

std::byte* UserBlocks::as_packed() const {
  std::byte* start = nullptr;
  for (const Piece& piece : pieces_) {
    std::byte* const implied = piece.at(piece.first_byte - piece.offset);
    if (!piece.is_packed || (piece.offset > 0 && implied != start)) {
      return nullptr;
    }
    start = implied;
  }
  return start;
}

std::byte* UserBlocks::pack_into(std::byte* packed) const {
  for (const Piece& piece : pieces_) {
    if (piece.is_packed) {
      std::memcpy(packed + piece.offset, piece.at(piece.first_byte), piece.size);
    } else {
      pack(piece.at(0), piece.count, piece.type, piece.size, packed + piece.offset);
    }
  }
  return packed;
}

void UserBlocks::unpack_from(const std::byte* packed) const {
  for (const Piece& piece : pieces_) {
    if (piece.is_packed) {
      std::memcpy(piece.at(piece.first_byte), packed + piece.offset, piece.size);
    } else {
      unpack(packed + piece.offset, piece.size, piece.at(0), piece.count, piece.type);
    }
  }
}

}  // namespace collbench

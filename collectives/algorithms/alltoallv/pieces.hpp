#pragma once

#include <vector>

#include "collectives/schedule/builder.hpp"

namespace collbench {

// A stretch of one block that travels as a message of its own.
struct Piece {
  Rank from = 0;
  Rank to = 0;
  Bytes offset = 0;
  Bytes size = 0;
  // Its sender holds it until then.
  Time start{};
  // Its sender also waits for a token from the receiver.
  bool guarded = false;
  // It stays inside a node, and so takes no credit.
  bool local = false;
};

// Builds the sends and receives of the pieces that start or end at the builder's rank, and the
// copy of its own block. All ranks must list their pieces in one common order, with rising starts:
// a step then waits only for earlier pieces, so nothing can deadlock.
//
// A receiver hands out `credit` bytes: it releases a guarded piece once the bytes listed that far
// before it have arrived. With a credit of 0 it posts every receive at once.
//
// With a `send_credit`, a sender also waits until the bytes listed that far before have arrived.
void exchange_pieces(Builder& builder, const std::vector<Piece>& pieces, Bytes credit,
                     Bytes send_credit = 0);

// What the builder's rank sends to other ranks and receives from them.
std::vector<Transfer> own_blocks(const Builder& builder);

void copy_own_block(Builder& builder);

}  // namespace collbench

#pragma once

#include <cstddef>
#include <vector>

#include "collectives/runtime/runnable.hpp"
#include "collectives/schedule/problem.hpp"

namespace collbench {

// What one rank gives and takes in a call, as the collective's row has it.
struct RankBlocks {
  RankBlocks(const Problem& problem, Rank rank);

  // Where the rank's input starts, in place or not.
  const std::byte* input_of(const Call& call) const {
    return static_cast<const std::byte*>(input_is_in_output ? call.output : call.input) +
           input_offset;
  }

  bool input_is_in_output = false;
  Bytes input_offset = 0;
  // In the input, for the other ranks that take any, in rank order. Empty blocks are included.
  std::vector<Block> sent;
  // In the output, from the other ranks, likewise.
  std::vector<Block> received;
  // The block that a rank gives to itself. Its size is 0 if it is where it belongs already.
  Bytes own_size = 0;
  Bytes own_in_input = 0;
  Bytes own_in_output = 0;
};

}  // namespace collbench

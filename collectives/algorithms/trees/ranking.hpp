#pragma once

#include <cstdint>
#include <vector>

#include "collectives/model/platform/platform.hpp"

namespace collbench {

// The root, then the other ranks by how quickly they pass on `size` bytes, of which they
// combine `combined`. Equal ranks stay in rank order.
std::vector<Rank> root_then_fastest(const Platform& platform, Rank root, Bytes size,
                                    Bytes combined = 0);

// The rank that would lead that order if there were no root.
Rank fastest_rank(const Platform& platform, Bytes size, Bytes combined);

// A platform on which the ranks of a class can stand in for each other.
struct ClassMedianPlatform {
  // Each rank has its class's median speeds and, unless all share one, a node of its own on
  // one switch.
  Platform platform;
  // Without the root; fastest first for `size` bytes, and none empty.
  std::vector<std::vector<Rank>> classes;
};

// Beyond `max_classes`, those nearest in speed are joined.
ClassMedianPlatform level_classes(const Platform& platform, Rank root, Bytes size,
                                  Bytes combined = 0, std::size_t max_classes = SIZE_MAX);

}  // namespace collbench

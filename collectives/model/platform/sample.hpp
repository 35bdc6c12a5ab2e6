#pragma once

#include "collectives/model/platform/platform.hpp"

namespace collbench {

struct PlatformSample {
  Platform platform;
  Rank root;
};

// At most so many ranks, in their old order: the root's node, and others at even steps from the
// slowest to the fastest. Uplinks shrink with their racks, so that they limit as much as before.
PlatformSample sample_of(const Platform& platform, Rank root, int max_ranks);

}  // namespace collbench

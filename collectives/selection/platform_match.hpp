#pragma once

#include "collectives/model/platform/platform.hpp"

namespace collbench {

// How much of what was measured on one platform holds on another, from least to most.
enum class PlatformMatch {
  none,
  // Links of the same rates, for up to twice or half as many ranks.
  like,
  // The same links and sizes of rack, with the ranks in another order.
  reordered,
  same,
};

PlatformMatch match_platforms(const Platform& tuned, const Platform& actual);

// Whether all ranks are placed alike, so that their order cannot matter.
bool is_symmetric(const Platform& platform);

}  // namespace collbench

#pragma once

#include <optional>

#include "collectives/runtime/variant.hpp"

namespace collbench {

// A problem and its platform, small enough to be played through the predictor many times.
struct Miniature {
  Problem problem;
  Platform platform;
};

// Keeps a sample of the ranks of a large job, with the root and the mix of speeds, and cuts a
// message that is so long that only rates matter. Traffic is left as it is.
Miniature miniature_of(Problem problem, const Platform& platform);

// The predicted time. Nothing for a variant that has no schedule, refuses the problem or takes
// more steps than this.
std::optional<Time> price(const Variant& variant, const Miniature& miniature,
                          std::size_t most_steps);

}  // namespace collbench

#pragma once

#include <optional>

#include "collectives/selection/variants.hpp"

namespace collbench {

// A problem and its platform, small enough to be played through the predictor many times.
struct ScaledDownProblem {
  Problem problem;
  Platform platform;
};

// Keeps a sample of the ranks of a large job, with the root, the mix of speeds and the racks, and
// cuts a message that is so long that only rates matter. Traffic is left as it is.
ScaledDownProblem scale_down(Problem problem, const Platform& platform);

// The predicted time. Nothing for a variant that has no schedule, refuses the problem or takes
// too many steps.
std::optional<Time> price(const Variant& variant, const ScaledDownProblem& scaled_down);

struct PricedVariant {
  Variant variant;
  Time time;
  // Then the real call would lose packets, and take far longer.
  bool overflows_a_queue = false;
};

// Those that have a price, cheapest first; of equals, the first named.
std::vector<PricedVariant> rank_by_price(const std::vector<std::string>& names,
                                         const ScaledDownProblem& scaled_down);

}  // namespace collbench

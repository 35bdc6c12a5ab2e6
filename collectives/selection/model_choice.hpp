#pragma once

#include "collectives/selection/variants.hpp"

namespace collbench {

// The cheapest of a shortlist under the cost model. `native`, which has no schedule, is priced as
// the textbook algorithm that suits equal ranks best, and stays unless it is clearly beaten.
// On one node it is `shared`, unless the ranks are many.
Variant choose_by_model(const Problem& problem, const Platform& platform, bool may_be_native);

}  // namespace collbench

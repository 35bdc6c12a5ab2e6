#pragma once

#include "collectives/runtime/variant.hpp"

namespace collbench {

// `auto`: prepares whatever make_choice picks at the site, and says so in its detail.
Variant automatic_variant(Collective collective);

}  // namespace collbench

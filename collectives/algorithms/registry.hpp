#pragma once

#include <string>
#include <vector>

#include "collectives/algorithms/plan.hpp"

namespace collbench {

// What a planner reads beyond its own rank's view of the call.
struct Needs {
  // Without this, the request's platform may be the nominal one.
  bool speeds = false;
  // Without this, the problem's traffic may hold only the rank's own row and column.
  bool all_counts = false;
};

struct Algorithm {
  Collective collective;
  std::string name;
  std::string description;
  Planner planner;
  Parameters defaults;
  Needs needs;
};

// Every algorithm, by collective. The lines themselves are in catalogue/.
const std::vector<Algorithm>& algorithms();

// Throws InputError, which suggests the nearest name.
const Algorithm& find_algorithm(Collective collective, std::string_view name);

}  // namespace collbench

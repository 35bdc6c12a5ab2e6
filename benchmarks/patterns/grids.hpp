#pragma once

#include <vector>

#include "benchmarks/patterns/settings.hpp"
#include "collectives/base/random.hpp"
#include "collectives/schedule/traffic.hpp"

// The patterns whose ranks lie on a Cartesian grid.
namespace collbench {

// A periodic grid over a cubic domain: a face grows with the cuts across it.
std::vector<Transfer> stencil_weights(PatternSettings& settings, int ranks, Random& random);

// Equal blocks to all ranks within a radius, numbered as by MPI_Cart_create.
std::vector<Transfer> grid_weights(PatternSettings& settings, int ranks, Random& random);

}  // namespace collbench

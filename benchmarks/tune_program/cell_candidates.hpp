#pragma once

#include "benchmarks/tune_program/cell_comparison.hpp"

namespace collbench {

// Collective. Those of the offered variants that the cell can use, likeliest winner first.
// `forcing_cost` is what the program pays at its start if a rule names one of Open MPI's.
std::vector<CellCandidate> candidates_for(const ProgramCell& cell, const Tuning& tuning,
                                          const std::vector<Variant>& offered, Time forcing_cost,
                                          const Communicator& ranks);

}  // namespace collbench

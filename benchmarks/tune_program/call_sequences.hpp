#pragma once

#include "benchmarks/tune_program/program_cells.hpp"

namespace collbench {

// One size class of one collective, by communicator of a set. Null for one without such calls.
using CellsAtOnce = std::vector<const ProfileCell*>;

// In the calls, but not waiting for late ranks.
inline Time busy_time(const ProfileCell& cell) {
  return cell.time - cell.waiting;
}

const ProfileCell& busiest_of(const CellsAtOnce& cells);

// A few of the calls, with the profile's sizes, roots, counts and arrivals. Every cell must have
// samples.
std::vector<CallSequence> sequences_of(const CellsAtOnce& cells, const Profile& profile);

}  // namespace collbench

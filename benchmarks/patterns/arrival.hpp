#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collectives/base/units.hpp"

namespace collbench {

// How late each rank enters a call.
struct Arrival {
  // With the parameters that are not defaults, or the file's name without its folder.
  std::string name;
  // A delay for each rank, the least of which is 0. Calls replay the rows in turn.
  std::vector<std::vector<Time>> rows;
};

// "together", "late:rank=3:delay=2ms", "random", "staircase", or a file of microseconds with a
// column for each rank. Throws InputError.
Arrival make_arrival(const std::string& name_or_file, int ranks, std::uint64_t seed);

}  // namespace collbench

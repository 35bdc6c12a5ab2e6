#pragma once

#include "benchmarks/check/check_report.hpp"

namespace collbench {

// Those that a check times, on so many ranks.
std::vector<Collective> main_collectives(int ranks);

// Collective: the library's choice against ours, at a size at which the links set the time.
// Nothing if either fails or gives a wrong result.
std::optional<TimedCollective> time_collective(Collective collective, const Communicator& ranks,
                                               const Platform& platform,
                                               const Platform& for_bounds);

}  // namespace collbench

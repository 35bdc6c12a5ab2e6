#pragma once

#include <string>
#include <vector>

#include "benchmarks/patterns/settings.hpp"
#include "collectives/schedule/traffic.hpp"

namespace collbench {

std::vector<std::string> generator_names();

// Cells whose ratios alone matter, from the generator that `settings` names. Throws InputError.
Traffic generate_weights(PatternSettings& settings, int ranks, std::uint64_t seed);

}  // namespace collbench

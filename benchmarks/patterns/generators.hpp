#pragma once

#include <string>
#include <vector>

#include "benchmarks/patterns/settings.hpp"
#include "collectives/schedule/traffic.hpp"

namespace collbench {

inline constexpr std::int64_t max_generated_cells = 4096 * 4096;
// Throws InputError for more than that.
void check_cells(int ranks, std::int64_t per_rank);

std::vector<std::string> generator_names();

// Cells whose ratios alone matter, from the generator that `settings` names. Throws InputError.
Traffic generate_weights(PatternSettings& settings, int ranks, std::uint64_t seed);

}  // namespace collbench

#pragma once

#include "benchmarks/tune/tuned_cell.hpp"

// What the file of an unfinished tuning keeps for --resume.
namespace collbench {

// What must be the same in both launches, by the name that a refusal gives it.
using TuneSettings = std::map<std::string, std::string>;

// For Tuning::unfinished.
std::string format_unfinished(const TuneSettings& settings, const std::vector<Series>& all_series);

// Gives each series its cells back. Throws InputError if they are damaged, or were made under
// other settings.
void restore_cells(const std::string& unfinished, const TuneSettings& settings,
                   std::vector<Series>& all_series);

}  // namespace collbench

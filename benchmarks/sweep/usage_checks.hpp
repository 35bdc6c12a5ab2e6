#pragma once

#include <string>
#include <vector>

#include "benchmarks/sweep/sweep.hpp"

// Command lines that are legal, but not what their author meant.
namespace collbench {

// Throws InputError if an output is a file that the sweep reads, which --force must not destroy.
void refuse_overwriting_inputs(const std::vector<std::string>& outputs, const SweepOptions& options,
                               const std::string& config = "");

// Warns of each collective that was named but has none of the variants asked for.
void warn_of_collectives_left_out(const SweepOptions& options, const Sweep& sweep);

}  // namespace collbench

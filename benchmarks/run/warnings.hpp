#pragma once

#include <string>
#include <vector>

#include "benchmarks/run/cell_runner.hpp"

namespace collbench {

// Why the figures of this launch, or of one of its cells, may not mean what they seem to.
std::vector<std::string> launch_warnings(const Launch& launch,
                                         const std::optional<Testbed>& testbed);
std::vector<std::string> cell_warnings(const CellResult& result);

}  // namespace collbench

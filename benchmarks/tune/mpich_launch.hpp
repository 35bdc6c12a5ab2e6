#pragma once

#include <string>
#include <vector>

#include "collectives/schedule/collective.hpp"

namespace collbench {

// The choices that this MPICH makes without a file, as JSON. Throws InputError on another MPI, and
// if they are in a form that is not known.
std::string built_in_mpich_rules();

// The command that makes MPICH follow the file for these collectives.
std::string mpich_rules_command(const std::string& rules_file, int ranks,
                                const std::vector<Collective>& collectives);

}  // namespace collbench

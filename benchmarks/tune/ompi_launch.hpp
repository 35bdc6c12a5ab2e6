#pragma once

#include <string>
#include <vector>

// The settings under which Open MPI obeys a rules file.
namespace collbench {

// Call it before MPI_Init. If the arguments ask for Open MPI's rules, it puts this launch under
// those settings, so that what is measured is what the application will get.
void launch_as_ompi_rules_need(const std::vector<std::string>& arguments);

// Throws InputError if this launch has no `tuned`, or a component that would get calls before it.
void require_tuned_first(bool spans_nodes);

// For a shell.
std::string ompi_rules_command(const std::string& rules_file, int ranks);

}  // namespace collbench

#pragma once

#include <string>
#include <vector>

namespace collbench {

// `exec` leaves MPI to its program, and so may not start it unless it gives up or only prints help.
bool is_exec(const std::vector<std::string>& arguments);

// For a rank that cannot start its program. One rank of the launch prints the message, also where
// others have started theirs. Returns the exit status.
int refuse_launch(const std::string& message);

}  // namespace collbench

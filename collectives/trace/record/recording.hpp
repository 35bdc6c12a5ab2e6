#pragma once

#include <string>

namespace collbench::trace {

// COLLBENCH_TRACE on this rank. Empty if it is not set.
std::string trace_folder_setting();

// Collective, last in MPI_Init. All ranks use the folder of the lowest one that names any. If one
// cannot, rank 0 says why, no file is left or changed, and the program runs without a trace.
void start_recording();

// Collective, first in MPI_Finalize. Does nothing without a recording.
void finish_recording();

}  // namespace collbench::trace

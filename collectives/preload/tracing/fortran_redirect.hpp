#pragma once

namespace collbench::preload {

enum class Redirection { not_needed, done, failed };

// Open MPI's Fortran libraries, and parts of MPICH's, convert their arguments and then call PMPI_*,
// past any preload. This points their imports of those functions at ours, so one recorder serves
// every language, and a run without a trace is not touched. Libraries that were redirected before
// count as not needed.
Redirection redirect_fortran_calls();

}  // namespace collbench::preload

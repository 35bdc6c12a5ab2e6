#pragma once

#include <mpi.h>

namespace collbench::preload {

// False until MPI has started with some COLLBENCH_ setting on some rank.
[[gnu::visibility("hidden")]] extern bool is_active;

// Around MPI_Init. The second is collective, and takes and returns its code.
void before_init();
int after_init(int code);

void before_finalize();

// Every call that frees a communicator goes through here.
int free_communicator(MPI_Comm* comm, int (*free)(MPI_Comm*));

}  // namespace collbench::preload

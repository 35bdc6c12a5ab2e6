#pragma once

#include <mpi.h>

#include <exception>

namespace collbench {

int error_code_of(const std::exception& error);

// Calls the communicator's error handler, as MPI would, and returns the code.
int raise_on(MPI_Comm comm, const std::exception& error);

// No exception of ours reaches an application.
template <class Work>
[[gnu::always_inline]] inline int guarded(MPI_Comm comm, Work work) {
  try {
    return work();
  } catch (const std::exception& error) {
    return raise_on(comm, error);
  }
}

}  // namespace collbench

#include "collectives/engine/errors.hpp"

#include <fmt/core.h>

#include <new>

#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

int error_code_of(const std::exception& error) {
  if (const auto* from_mpi = dynamic_cast<const MpiError*>(&error)) {
    return from_mpi->code();
  }
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return MPI_ERR_NO_MEM;
  }
  // The code alone would say nothing.
  fmt::print(stderr, "collbench: {}\n", error.what());
  return MPI_ERR_INTERN;
}

int raise_on(MPI_Comm comm, const std::exception& error) {
  const int code = error_code_of(error);
  PMPI_Comm_call_errhandler(comm, code);
  return code;
}

}  // namespace collbench

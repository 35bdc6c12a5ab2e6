#pragma once

#include <vector>

#include "collectives/engine/arguments/mpi_signatures.hpp"
#include "collectives/trace/record/call.hpp"

// A Fortran program's lists of datatypes hold other handles than the engine reads.
namespace collbench::preload {

struct ArgumentsWithTypes : Arguments {
  std::vector<MPI_Datatype> send_types;
  std::vector<MPI_Datatype> receive_types;
};

// Null for a call that is never served, whose lists may have any length.
inline const MPI_Datatype* as_c_types(trace::Handles<MPI_Datatype> types, MPI_Comm comm,
                                      std::vector<MPI_Datatype>& converted) {
  if (const MPI_Datatype* const unchanged = types.from_c()) {
    return unchanged;
  }
  int inter = 1;
  int peers = 0;
  if (types && comm != MPI_COMM_NULL && comm != MPI_Comm{} &&
      PMPI_Comm_test_inter(comm, &inter) == MPI_SUCCESS && inter == 0) {
    PMPI_Comm_size(comm, &peers);
  }
  for (int peer = 0; peer < peers; ++peer) {
    converted.push_back(types[peer]);
  }
  return peers > 0 ? converted.data() : nullptr;
}

inline ArgumentsWithTypes alltoallw_with_c_types(
    const void* input, const int* send_counts, const int* send_displacements,
    trace::Handles<MPI_Datatype> send_types, void* output, const int* counts,
    const int* displacements, trace::Handles<MPI_Datatype> types, MPI_Comm comm) {
  ArgumentsWithTypes call{alltoallw_arguments(input, send_counts, send_displacements, nullptr,
                                              output, counts, displacements, nullptr, comm)};
  if (!call.in_place()) {
    call.send.types = as_c_types(send_types, comm, call.send_types);
  }
  call.receive.types = as_c_types(types, comm, call.receive_types);
  return call;
}

}  // namespace collbench::preload

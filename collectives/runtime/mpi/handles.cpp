#include "collectives/runtime/mpi/handles.hpp"

#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

OwnedType run_of_bytes(Bytes size) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  check_mpi(PMPI_Type_contiguous(static_cast<int>(GiB), MPI_BYTE, &type));
  const OwnedType gibibyte{type};
  const int counts[] = {static_cast<int>(size / GiB), static_cast<int>(size % GiB)};
  const MPI_Aint offsets[] = {0, size - size % GiB};
  const MPI_Datatype parts[] = {gibibyte.get(), MPI_BYTE};
  check_mpi(PMPI_Type_create_struct(2, counts, offsets, parts, &type));
  return commit(type);
}

}  // namespace collbench

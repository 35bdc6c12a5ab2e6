// Preloaded, it ends the program if collbench asks which ranks share a node.
#include <mpi.h>

int PMPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* part) {
  return PMPI_Abort(comm, 7);
}

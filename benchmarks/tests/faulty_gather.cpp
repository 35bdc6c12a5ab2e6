// Preloaded by the tests, to make the MPI library's gather misbehave on the last rank as the
// variable FAULT says.
#include <dlfcn.h>
#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

int PMPI_Gather(const void* input, int count, MPI_Datatype type, void* output, int output_count,
                MPI_Datatype output_type, int root, MPI_Comm ranks) {
  int rank = 0;
  int size = 0;
  PMPI_Comm_rank(ranks, &rank);
  PMPI_Comm_size(ranks, &size);
  const std::string_view fault = rank == size - 1 && count >= 64 ? std::getenv("FAULT") : "";
  if (fault == "error-before") {
    return MPI_ERR_OTHER;
  }
  if (fault == "hang") {
    sleep(60);
  }
  const auto real = reinterpret_cast<decltype(&PMPI_Gather)>(dlsym(RTLD_NEXT, "PMPI_Gather"));
  const int status = real(input, count, type, output, output_count, output_type, root, ranks);
  if (fault == "flip") {
    static_cast<char*>(output)[size * count - 1] ^= 1;
  }
  return fault == "error-after" ? MPI_ERR_OTHER : status;
}

// Preloaded by the tests of `check`. The rank in CORRUPTING_RANK flips a bit in each message that
// it sends, and the one in HANGING_RANK stops for good as soon as calibration begins.
#include <dlfcn.h>
#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <list>
#include <string>

namespace {

bool is_named_in(const char* variable) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char* const value = std::getenv(variable);
  return value != nullptr && value == std::to_string(rank);
}

}  // namespace

int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  static std::list<std::string> copies;
  if (is_named_in("CORRUPTING_RANK") && datatype == MPI_BYTE && count > 0) {
    copies.emplace_back(static_cast<const char*>(buf), count)[count / 2] ^= 1;
    buf = copies.back().data();
  }
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int PMPI_Reduce_local(const void* inbuf, void* inoutbuf, int count, MPI_Datatype datatype,
                      MPI_Op op) {
  if (is_named_in("HANGING_RANK")) {
    sleep(100);
  }
  const auto real =
      reinterpret_cast<decltype(&PMPI_Reduce_local)>(dlsym(RTLD_NEXT, "PMPI_Reduce_local"));
  return real(inbuf, inoutbuf, count, datatype, op);
}

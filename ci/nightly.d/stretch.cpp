// Makes one of the MPI library's collectives slower by a known share, to try the nightly's alarm.
// ci/nightly.d/plant builds it, and defines the names in capitals.
#include <dlfcn.h>
#include <sched.h>

#include <cmath>
#include <ctime>

// Without mpi.h, so that one library fits both Open MPI and SimGrid, whose handles are pointers.
extern "C" double PMPI_Wtime();
extern "C" [[gnu::weak]] int smpi_nanosleep(const timespec* span, timespec* rest);

namespace {

void wait_until(double deadline) {
  if (smpi_nanosleep != nullptr) {
    const timespec span{0, std::lround((deadline - PMPI_Wtime()) * 1e9)};
    smpi_nanosleep(&span, nullptr);
    return;
  }
  while (PMPI_Wtime() < deadline) {
    sched_yield();
  }
}

}  // namespace

#define QUOTED(name) #name
#define NAME_OF(name) QUOTED(name)

extern "C" int CALL(PARAMETERS) {
  static const auto real = reinterpret_cast<decltype(&CALL)>(dlsym(RTLD_NEXT, NAME_OF(CALL)));
  if (count != ELEMENTS) {
    return real(ARGUMENTS);
  }
  const double entry = PMPI_Wtime();
  const int status = real(ARGUMENTS);
  wait_until(entry + (PMPI_Wtime() - entry) * (1 + PERCENT / 100.0));
  return status;
}

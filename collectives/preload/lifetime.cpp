#include "collectives/preload/lifetime.hpp"

#include "collectives/api/engine/engines.hpp"
#include "collectives/runtime/forced.hpp"

namespace collbench::preload {

bool is_active = false;

namespace {

// Not destroyed at exit, when MPI may be gone.
ForcingSession* forcing = nullptr;

}  // namespace

void before_init() {
  // It slows the start and changes one of Open MPI's settings, so it is opened only on demand.
  const std::string forced = Settings::from_environment(Idle::pass_on).force;
  if (forcing == nullptr && forced.find("native-") != std::string::npos) {
    forcing = new ForcingSession;
  }
}

int after_init(int code) {
  if (code != MPI_SUCCESS) {
    return code;
  }
  return guarded(MPI_COMM_WORLD, [] {
    const Settings settings = Settings::from_environment(Idle::pass_on);
    // A rank without settings takes part too: launchers often pass variables to some hosts only.
    int is_wanted = settings.is_empty() ? 0 : 1;
    check_mpi(PMPI_Allreduce(MPI_IN_PLACE, &is_wanted, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD));
    if (is_wanted != 0) {
      configure(MPI_COMM_WORLD, settings);
      is_active = true;
    }
    return MPI_SUCCESS;
  });
}

void before_finalize() {
  delete std::exchange(forcing, nullptr);
}

}  // namespace collbench::preload

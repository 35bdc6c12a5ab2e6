#include "collectives/preload/lifetime.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "collectives/base/text.hpp"
#include "collectives/engine/registry.hpp"
#include "collectives/preload/tracing/recording.hpp"
#include "collectives/runtime/native/forced.hpp"

namespace collbench::preload {

bool is_active = false;

namespace {

// Not destroyed at exit, when MPI may be gone.
ForcingSession* forcing = nullptr;
bool saw_init = false;

// Some Fortran compilers and other tools start MPI under names that the preload does not replace.
[[gnu::destructor]] void tell_if_bypassed() {
  int started = 0;
  if (!saw_init && !trace_folder_setting().empty() && PMPI_Initialized(&started) == MPI_SUCCESS &&
      started != 0) {
    std::fputs(
        "collbench: COLLBENCH_TRACE: no trace, since the program started MPI past the preload\n",
        stderr);
  }
}

}  // namespace

void before_init() {
  saw_init = true;
  // It slows the start and changes one of Open MPI's settings, so it is opened only on demand.
  const auto forces_library = [](const std::string& item) {
    return names_forced_variant(trim(std::string_view{item}.substr(item.find('=') + 1)));
  };
  const std::string forced = Settings::from_environment(Idle::pass_on).force;
  if (forcing == nullptr && std::ranges::any_of(split(forced, ','), forces_library)) {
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
    std::array<int, 2> wanted{!settings.is_empty(), !trace_folder_setting().empty()};
    check_mpi(PMPI_Allreduce(MPI_IN_PLACE, wanted.data(), 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD));
    const auto [wants_engine, wants_trace] = wanted;
    if (wants_engine != 0) {
      promise_to_report_frees();
      configure(MPI_COMM_WORLD, settings);
      is_active = true;
    }
    if (wants_trace != 0) {
      start_recording();
    }
    return MPI_SUCCESS;
  });
}

void before_finalize() {
  guarded(MPI_COMM_WORLD, [] {
    finish_recording();
    // Before the application's callbacks, whose order beside ours may differ between ranks.
    if (std::exchange(is_active, false)) {
      shut_down_engines();
    }
    return MPI_SUCCESS;
  });
  delete std::exchange(forcing, nullptr);
}

int free_communicator(MPI_Comm* comm, int (*free)(MPI_Comm*)) {
  if (!is_active || comm == nullptr) {
    return free(comm);
  }
  const FreeInProgress freeing{*comm};
  return free(comm);
}

}  // namespace collbench::preload

// MPI_Init and MPI_Finalize, which start and end the engines and the recordings.
#include "collectives/preload/lifetime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "collectives/base/text.hpp"
#include "collectives/engine/registry.hpp"
#include "collectives/preload/wrap.hpp"
#include "collectives/runtime/mpi/channel.hpp"
#include "collectives/runtime/mpi/launcher.hpp"
#include "collectives/runtime/native/forced.hpp"
#include "collectives/selection/tuning.hpp"
#include "collectives/trace/record/recording.hpp"

namespace collbench::preload {

bool is_active = false;
bool is_observed = false;

namespace {

// Not destroyed at exit, when MPI may be gone.
ForcingSession* forcing = nullptr;
bool saw_init = false;

// Some Fortran compilers and other tools start MPI under names that the preload does not replace.
[[gnu::destructor]] void warn_if_bypassed() {
  int started = 0;
  if (saw_init || PMPI_Initialized(&started) != MPI_SUCCESS || started == 0) {
    return;
  }
  if (!profile_setting().empty() && launcher_rank() == 0) {
    std::fputs("collbench: no profile, since the program started MPI past the preload\n", stderr);
  }
  if (!trace::trace_folder_setting().empty()) {
    std::fputs(
        "collbench: COLLBENCH_TRACE: no trace, since the program started MPI past the preload\n",
        stderr);
  }
}

// Handles of one MPI mean nothing to another, so the first call would crash. Tools that replace
// MPI's functions leave this one alone.
void refuse_another_mpi() {
  const std::vector<std::string> libraries = rival_definitions("PMPI_Get_library_version");
  if (!libraries.empty()) {
    say_for_launch(
        fmt::format("{} uses another MPI than collbench: both {} and {} are loaded. Build the two "
                    "with the same",
                    program_invocation_short_name, libraries[0], libraries[1]));
    std::fflush(nullptr);
    std::_Exit(2);
  }
}

void prepare_forcing() {
  // It slows the start and changes one of Open MPI's settings, so it is opened only on demand.
  const auto forces_library = [](const std::string& item) {
    return names_forced_variant(trim(std::string_view{item}.substr(item.find('=') + 1)));
  };
  const Settings settings = Settings::from_environment(Idle::pass_on);
  if (forcing == nullptr &&
      (std::ranges::any_of(split(settings.force, ','), forces_library) ||
       (!settings.tuning_file.empty() && forces_library_algorithms(settings.tuning_file)))) {
    forcing = new ForcingSession;
  }
}

// Collective.
int start_up() {
  return guarded(MPI_COMM_WORLD, [] {
    Settings settings = Settings::from_environment(Idle::pass_on);
    // A rank without settings takes part too: launchers often pass variables to some hosts only.
    std::array<int, 3> wanted{!settings.is_empty(), !trace::trace_folder_setting().empty(),
                              !profile_setting().empty()};
    check_mpi(PMPI_Allreduce(MPI_IN_PLACE, wanted.data(), 3, MPI_INT, MPI_MAX, MPI_COMM_WORLD));
    const auto [wants_engine, wants_trace, wants_profile] = wanted;
    if (wants_engine != 0) {
      promise_to_report_frees();
      promise_to_note_duplications();
      // A profile's ceiling counts the links.
      settings.always_sets_up = wants_profile != 0;
      configure(MPI_COMM_WORLD, settings);
      is_active = true;
    }
    if (wants_profile != 0) {
      start_profiling();
    }
    if (wants_trace != 0) {
      trace::start_recording();
    }
    is_observed = trace::recorder != nullptr || is_profiling || calls_are_timed;
    return MPI_SUCCESS;
  });
}

// Collective.
void shut_down() {
  guarded(MPI_COMM_WORLD, [] {
    is_observed = false;
    trace::finish_recording();
    finish_profiling();
    // Before the application's callbacks, whose order beside ours may differ between ranks.
    if (std::exchange(is_active, false)) {
      shut_down_engines();
    }
    return MPI_SUCCESS;
  });
  delete std::exchange(forcing, nullptr);
}

template <class Initialise>
int initialise_with(Initialise initialise) {
  // The next library's Fortran function may call our C function.
  if (std::exchange(saw_init, true)) {
    return initialise();
  }
  refuse_another_mpi();
  prepare_forcing();
  const int code = initialise();
  return code == MPI_SUCCESS ? start_up() : code;
}

template <FunctionName name, class... Arguments>
void initialise_from_fortran(MPI_Fint* error, Arguments... arguments) {
  set_fortran_error(error, initialise_with([&] {
                      MPI_Fint code = MPI_SUCCESS;
                      NextFunction<name, void, Arguments..., MPI_Fint*>::get()(arguments..., &code);
                      return code;
                    }));
}

}  // namespace

extern "C" int MPI_Init(int* argc, char*** argv) {
  return initialise_with([&] { return call_next<"MPI_Init">(argc, argv); });
}

extern "C" int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return initialise_with(
      [&] { return call_next<"MPI_Init_thread">(argc, argv, required, provided); });
}

extern "C" int MPI_Finalize() {
  shut_down();
  return call_next<"MPI_Finalize">();
}

#define COLLBENCH_FORTRAN_LIFETIME(suffix, ...)                                              \
  extern "C" void mpi_init##suffix(MPI_Fint* error) {                                        \
    initialise_from_fortran<"mpi_init" #suffix>(error);                                      \
  }                                                                                          \
  extern "C" void mpi_init_thread##suffix(void* required, void* provided, MPI_Fint* error) { \
    initialise_from_fortran<"mpi_init_thread" #suffix>(error, required, provided);           \
  }                                                                                          \
  extern "C" void mpi_finalize##suffix(MPI_Fint* error) {                                    \
    shut_down();                                                                             \
    NextFunction<"mpi_finalize" #suffix, void, MPI_Fint*>::get()(error);                     \
  }

COLLBENCH_EACH_FORTRAN_SUFFIX(COLLBENCH_FORTRAN_LIFETIME)

}  // namespace collbench::preload

#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "collectives/api/engine/engine.hpp"
#include "collectives/api/engine/errors.hpp"
#include "collectives/api/engine/settings.hpp"

// The engines of a process. Each is made at its communicator's first call, and freed with the
// communicator or at MPI_Finalize.
namespace collbench {

// Collective. Gives the communicator these settings; those of MPI_COMM_WORLD also go to every
// communicator whose first call comes later. False if all ranks refused them, and so pass on.
bool configure(MPI_Comm comm, const Settings& settings);

// Null for a null communicator, and once MPI is ending. May be collective the first time.
std::shared_ptr<Engine> engine_of(MPI_Comm comm);
// Null also before the communicator's first call. Never collective.
Engine* existing_engine(MPI_Comm comm);

// A thread's last few communicators, which spares it MPI's look-up of an attribute.
struct RecentEngines {
  struct Entry {
    MPI_Comm comm{};
    Engine* engine = nullptr;
  };
  std::array<Entry, 4> entries;
  // The entries hold only while no engine has been freed since.
  std::uint64_t engines_freed = 0;
  std::size_t next = 0;
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local RecentEngines recent_engines;
[[gnu::visibility("hidden")]] extern std::atomic<std::uint64_t> engines_freed;
Engine* remember_engine(MPI_Comm comm);

[[gnu::always_inline]] inline Engine* find_engine(MPI_Comm comm) {
  if (recent_engines.engines_freed == engines_freed.load(std::memory_order_relaxed)) [[likely]] {
    for (const auto& [known, engine] : recent_engines.entries) {
      if (known == comm) {
        return engine;
      }
    }
  }
  return remember_engine(comm);
}

// Any call on any communicator. Returns what MPI would.
[[gnu::always_inline]] inline int serve(const Arguments& call) {
  try {
    Engine* const engine = find_engine(call.comm);
    return engine != nullptr ? engine->call(call) : call_library(call);
  } catch (const std::exception& error) {
    return raise_on(call.comm, error);
  }
}

}  // namespace collbench

#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "collectives/engine/arguments/mpi_signatures.hpp"
#include "collectives/engine/engine.hpp"
#include "collectives/engine/errors.hpp"
#include "collectives/engine/payback/waiting_communicator.hpp"
#include "collectives/engine/settings.hpp"
#include "collectives/runtime/native/library_calls.hpp"

// The engines of a process. Each is made at its communicator's first call, or once it has waited
// for its calls to pay for one, and freed with the communicator. Freeing one involves no other
// rank.
//
// An attribute ties an engine to its communicator. But a delete callback may make collective calls
// on a communicator that is being freed, MPI never deletes an attribute set that late, and the next
// communicator may get the same handle. So a handle alone is trusted only if it is predefined, or
// if the preload reports every MPI_Comm_free.
namespace collbench {

// Collective. Gives the communicator these settings; those of MPI_COMM_WORLD also go to every
// communicator whose first call comes later. False if all ranks refused them, and so pass on.
bool configure(MPI_Comm comm, const Settings& settings);

// Null for a null communicator, one that is being freed, and once MPI is ending. May be collective
// the first time, and ends the communicator's waiting.
std::shared_ptr<Engine> engine_of(MPI_Comm comm);
// Null also before the communicator has one. Never collective.
std::shared_ptr<Engine> existing_engine(MPI_Comm comm);
// Also of a communicator that is still waiting. Never collective.
CallCounts counts_on(MPI_Comm comm);

// That of MPI_COMM_WORLD's tuning or platform file, as it fits this job.
std::optional<Platform> given_platform();

// Collective, for just before MPI_Finalize. Prints the report and frees all engines.
void shut_down_engines();

// A promise to hold a FreeInProgress across every call that frees a communicator.
void promise_to_report_frees();

// Drops the communicator's engine. While it lasts, callbacks' calls on it go to the MPI library.
class FreeInProgress {
 public:
  explicit FreeInProgress(MPI_Comm comm);
  FreeInProgress(const FreeInProgress&) = delete;
  FreeInProgress& operator=(const FreeInProgress&) = delete;
  ~FreeInProgress();

  static bool covers(MPI_Comm comm);

 private:
  MPI_Comm comm_;
  // A callback may free further communicators.
  const FreeInProgress* outer_;
};

// Tells one engine from all others, past and future. It is the attribute's value.
using EngineSerial = std::uintptr_t;
inline constexpr EngineSerial no_serial = 0;
EngineSerial serial_on(MPI_Comm comm);

// A thread's last few communicators, which spares it a look-up under a lock.
struct RecentEngines {
  struct Entry {
    MPI_Comm comm{};
    // At most one of the two.
    Engine* engine = nullptr;
    WaitingCommunicator* waiting = nullptr;
    // Unless the handle is trusted: what its attribute must still be.
    EngineSerial to_confirm = no_serial;
  };
  std::array<Entry, 4> entries;
  // The entries hold only while no engine has been freed, and no wait has ended, since.
  std::uint64_t engines_freed = 0;
  std::size_t next = 0;
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local RecentEngines recent_engines;
[[gnu::visibility("hidden")]] extern std::atomic<std::uint64_t> engines_freed;
const RecentEngines::Entry& remember_engine(MPI_Comm comm);
Engine* end_waiting(MPI_Comm comm);

[[gnu::always_inline]] inline const RecentEngines::Entry& find_engine(MPI_Comm comm) {
  if (recent_engines.engines_freed == engines_freed.load(std::memory_order_relaxed)) [[likely]] {
    for (const RecentEngines::Entry& known : recent_engines.entries) {
      if (known.comm == comm &&
          (known.to_confirm == no_serial || known.to_confirm == serial_on(comm))) {
        return known;
      }
    }
  }
  return remember_engine(comm);
}

// Does what the engine has left to do, and returns the call's code.
template <class PassOn>
[[gnu::always_inline]] inline int complete(CallOutcome outcome, Engine& engine, PassOn pass_on) {
  if (outcome == CallOutcome::pass_on_and_report) [[unlikely]] {
    const int code = pass_on();
    engine.finish_timing();
    return code;
  }
  return outcome == CallOutcome::served ? MPI_SUCCESS : pass_on();
}

// Any call on any communicator. Returns what MPI would, or what `pass_on` does if it is not served.
template <class PassOn>
[[gnu::always_inline]] inline int serve(const Arguments& call, PassOn pass_on) {
  try {
    const RecentEngines::Entry& known = find_engine(call.comm);
    Engine* engine = known.engine;
    if (WaitingCommunicator* const waiting = known.waiting) [[unlikely]] {
      if (const std::optional<int> code = waiting->pass_on_if_waiting(call, pass_on)) {
        return *code;
      }
      engine = end_waiting(call.comm);
    }
    const CallOutcome outcome = engine != nullptr ? engine->call(call) : CallOutcome::pass_on;
    if (outcome != CallOutcome::pass_on) {
      return complete(outcome, *engine, pass_on);
    }
  } catch (const std::exception& error) {
    return raise_on(call.comm, error);
  }
  return pass_on();
}

// The same, for while `calls_are_timed`.
int serve_and_time(const Arguments& call, const std::function<int()>& pass_on);

[[gnu::always_inline]] inline int serve(const Arguments& call) {
  const auto pass_on = [&] { return call_library(call); };
  if (calls_are_timed.load(std::memory_order_relaxed)) [[unlikely]] {
    return serve_and_time(call, pass_on);
  }
  return serve(call, pass_on);
}

}  // namespace collbench

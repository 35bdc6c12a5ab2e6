#pragma once

#include <optional>
#include <span>
#include <stdexcept>

#include "collectives/runtime/mpi/handles.hpp"
#include "collectives/runtime/mpi/synced_clock.hpp"
#include "collectives/runtime/runnable.hpp"

namespace collbench {

enum class Start {
  clock,    // at an agreed instant
  barrier,  // as each rank leaves a barrier, timed on its own clock: OSU's method
};

// One timed call, the same on all ranks.
struct Sample {
  // From the start, at which the first rank arrives, until the last rank is done.
  Time time{};
  // From the last rank's arrival.
  Time from_last{};
  // The mean of the ranks' times inside the call.
  Time rank_mean{};
  // The last arrival, as asked for and as it happened.
  Time delay_asked{};
  Time delay_achieved{};
  // Some rank missed its start by more than the clock error and 2% of the time.
  bool late = false;
  // On the shared clock.
  Time start{};
  // This rank's time inside the call, the one field that differs between ranks.
  Time own{};
};

// Thrown on all ranks when a step failed on any.
class CaseFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Times single calls.
class Sampler {
 public:
  Sampler(const Communicator& ranks, SyncedClock& clock, Start start);

  // Collective. `delays` holds how late each rank is to arrive, or is empty. A rank waits outside
  // MPI, or with a `gap` only for that long before it arrives: until then it receives what the
  // others send, as it would in a program's previous call. Throws CaseFailure or Stopped.
  Sample take(Runnable& runnable, const Call& call, std::span<const Time> delays = {},
              std::optional<Time> gap = std::nullopt);

  const Communicator& ranks() const { return ranks_; }
  SyncedClock& clock() const { return clock_; }
  Start start() const { return start_; }

 private:
  const Communicator& ranks_;
  SyncedClock& clock_;
  Start start_;
  OwnedType tally_type_;
  OwnedOp tally_op_;
  // How far ahead a start is set, so that word of it reaches every rank in time.
  Time lead_ = std::chrono::microseconds{100};
  Time previous_{};
};

}  // namespace collbench

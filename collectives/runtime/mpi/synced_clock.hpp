#pragma once

#include <functional>
#include <optional>

#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/mpi/clock_offset.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// Rank 0's clock, on every rank.
//
// Drift is the change of the offset since the first synchronisation. That is trusted no further
// ahead than it reaches back, so synchronisations start frequent and become rare.
class SyncedClock {
 public:
  // Collective.
  explicit SyncedClock(const Communicator& ranks);
  // Tests pass a local clock that is wrong on purpose.
  SyncedClock(const Communicator& ranks, std::function<Time()> local);

  // Collective: synchronises again if that is due.
  void refresh();

  Time now() const { return to_shared(local_()); }
  Time to_shared(Time local) const;

  // Returns the time at which it stopped. Given a communicator, it keeps MPI progressing.
  Time wait_until(Time deadline, MPI_Comm progress = MPI_COMM_NULL) const;

  // No rank was further than this from rank 0 at the last synchronisation. The same on all ranks.
  Time error() const { return error_; }

 private:
  void synchronise();
  void update(const ClockOffset& measured);

  Communicator ranks_;
  std::function<Time()> local_;
  std::optional<ClockOffset> first_;
  ClockOffset latest_;
  double drift_ = 0;
  Time error_{};
  Time started_{};
  Time due_{};
};

}  // namespace collbench

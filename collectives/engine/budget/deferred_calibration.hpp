#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

// Without a tuning file the speeds are unknown, and measuring them takes seconds. Until a program
// has run long enough to afford that, its calls between nodes go to the MPI library and are timed.
namespace collbench {

// What the communicators of one policy save up together on one rank. Any thread may use it.
class CalibrationFund {
 public:
  void add(Time in_collectives) { in_collectives_ += in_collectives.count(); }
  bool has_platform() const { return platform_id_ != 0; }

 private:
  friend class DeferredCalibration;

  // Both since the last calibration.
  std::atomic<std::int64_t> in_collectives_ = 0;
  std::atomic<std::int64_t> began_ = now().count();
  std::mutex mutex_;
  // Of all the policy's ranks, once a communicator of them all has measured it. It then stays.
  std::optional<Platform> platform_;
  // Two threads may each measure one. This tells them apart, and is 0 for none.
  std::atomic<std::int64_t> platform_id_ = 0;
};

// One communicator's wait for its speeds.
class DeferredCalibration {
 public:
  // `unmeasured` is the policy's platform, and `members` are the communicator's ranks on it.
  DeferredCalibration(CalibrationFund& fund, const Platform& unmeasured,
                      const std::vector<Rank>& members);

  // Collective, before each call. At rare calls the ranks compare their funds, and if all have
  // enough, this gives the communicator's platform.
  std::optional<Platform> platform_if_paid_for(Communicator& ranks);
  // Collective. Nothing if no private communicator can be had for the probes.
  std::optional<Platform> platform_now(Communicator& ranks);

  // Around a call that is passed on.
  void start_timing() { started_ = now(); }
  void finish_timing() { fund_.add(now() - started_); }

 private:
  struct Savings {
    Time in_collectives;
    Time in_all;
    bool has_platform;
  };
  Savings agree_on_savings(const Communicator& ranks);
  std::optional<Platform> obtain(const Savings& savings, Communicator& ranks);
  bool has_all_ranks() const { return std::ssize(members_) == unmeasured_.ranks(); }

  static constexpr std::int64_t min_calls_between_looks = 32;

  CalibrationFund& fund_;
  const Platform& unmeasured_;
  const std::vector<Rank>& members_;
  std::int64_t calls_ = 0;
  std::int64_t next_look_ = min_calls_between_looks;
  Time started_{};
};

}  // namespace collbench

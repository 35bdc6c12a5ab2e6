#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/mpi/placement.hpp"

namespace collbench {

// Without a file the speeds are unknown, and measuring them takes seconds. This does it once, when
// the program has run long enough to afford that. Any thread may use it.
class DeferredCalibration {
 public:
  // Collective. The probes' communicator is made now, while the program has none in the making.
  DeferredCalibration(const Communicator& all, Placement placement);

  // Errs on the long side.
  static Time expected_time(int nodes);
  // The run must hide the calibration, and its collectives must be able to win that back.
  static bool is_paid_for(int nodes, Time elapsed, Time in_collectives);

  void add_time_in_collectives(Time time) { in_collectives_ += time.count(); }

  // Collective. True if all these ranks have the platform afterwards. Only a communicator of all
  // ranks measures it.
  bool measure_if_paid_for(const Communicator& ranks);

  bool has_platform() const { return has_platform_; }
  const Platform& platform() const { return platform_; }

 private:
  Communicator probes_;
  Placement placement_;
  Time began_;
  std::atomic<Time::rep> in_collectives_ = 0;
  // Held by the one thread that may come to measure.
  std::mutex turn_;
  // Written once, before the flag.
  Platform platform_;
  std::atomic<bool> has_platform_ = false;
};

}  // namespace collbench

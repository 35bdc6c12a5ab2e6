#pragma once

#include <memory>

#include "collectives/engine/adaptation/call_time_monitor.hpp"
#include "collectives/model/platform/platform.hpp"
#include "collectives/runtime/mpi/communicator.hpp"

namespace collbench {

// Keeps a platform true to the links while a program runs. Making it and timing a call are
// collective, and it decides from times that all ranks have agreed on.
class Adaptation {
 public:
  Adaptation(const Communicator& ranks, Platform original);

  // Null for a call too small for the links to set its time.
  std::unique_ptr<CallTimeMonitor> monitor_for(Bytes busiest_rank) const;

  // Around a call that is due. All start together, so a rank that arrives late is not counted.
  void start_timing();
  // True if the platform has changed, and so plans are stale.
  bool finish_timing(CallTimeMonitor& monitor);

  const Platform& platform() const { return platform_; }

 private:
  bool measure();

  const Communicator& ranks_;
  Platform original_;
  Platform platform_;
  Time timing_cost_{};
  Time started_{};
  Time measured_at_{};
  Time measuring_cost_{};
  // The next measurement waits so many times the cost of the last.
  int patience_ = 0;
};

}  // namespace collbench

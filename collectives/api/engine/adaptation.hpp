#pragma once

#include <memory>

#include "collectives/api/engine/watch.hpp"
#include "collectives/model/platform.hpp"
#include "collectives/runtime/communicator.hpp"
#include "collectives/runtime/placement.hpp"

namespace collbench {

// Keeps a platform true to the links while a program runs. Making it and timing a call are
// collective, and it decides from times that all ranks have agreed on.
class Adaptation {
 public:
  Adaptation(const Communicator& ranks, Platform original);

  // Null for a call too small for the links to set its time.
  std::unique_ptr<Watch> watch_for(Bytes busiest_rank) const;

  // Around a call that is due. All start together, so a rank that arrives late is not counted.
  void start_timing();
  // True if the platform has changed, and so plans are stale.
  bool finish_timing(Watch& watch);

  const Platform& platform() const { return platform_; }

 private:
  bool measure();

  const Communicator& ranks_;
  Placement placement_;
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

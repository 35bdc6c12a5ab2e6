#pragma once

#include <memory>
#include <string>

#include "collectives/base/units.hpp"

namespace collbench {

// Ends the launch when no call finishes for too long, or when the ranks cannot agree to stop after
// SIGTERM. Its thread makes no MPI call and sleeps until something is due, so it disturbs no
// sample. A simulation has none.
class Watchdog {
 public:
  // A timeout of 0 never runs out.
  Watchdog(Time timeout, Rank rank);
  ~Watchdog();

  // From now on this is what would be named. `slack` multiplies the timeout.
  void watch(std::string activity, int slack = 1);
  // For work that may take any time, such as printing into a pager.
  void rest();

  // A call has finished.
  static void note_progress();

 private:
  class Thread;
  std::unique_ptr<Thread> thread_;
};

}  // namespace collbench

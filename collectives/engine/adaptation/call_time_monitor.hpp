#pragma once

#include <vector>

#include "collectives/base/units.hpp"

namespace collbench {

// Follows the time that one plan takes, from an occasional timed call.
class CallTimeMonitor {
 public:
  // `timing_cost` is what timing a call adds to it.
  explicit CallTimeMonitor(Time timing_cost) : timing_cost_{timing_cost} {}

  // Counts a call.
  bool is_due() { return --calls_until_due_ == 0; }
  // After each call that was due. True when several in a row were unusually slow or fast.
  bool has_changed_after(Time took);
  // Makes the changed time the usual one.
  void accept() { usual_ = changed_time_; }

 private:
  bool is_usual(Time took) const;
  void schedule_next_timing();

  Time timing_cost_;
  // The first call pays for connections and page faults.
  int calls_until_due_ = 2;
  Time usual_{};
  Time changed_time_{};
  std::vector<Time> unusual_;
};

}  // namespace collbench

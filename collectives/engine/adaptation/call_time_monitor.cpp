#include "collectives/engine/adaptation/call_time_monitor.hpp"

#include <algorithm>

namespace collbench {
namespace {

// One stalled call is noise. So many in a row are not.
constexpr std::size_t calls_to_confirm_change = 3;
constexpr std::int64_t tolerance_percent = 130;
// Timing may add about one part in so many to the calls.
constexpr std::int64_t work_per_timing = 30;
constexpr std::int64_t min_calls_between_timings = 4;
constexpr std::int64_t max_calls_between_timings = 1024;

}  // namespace

bool CallTimeMonitor::is_usual(Time took) const {
  return 100 * std::max(took, usual_) <= tolerance_percent * std::min(took, usual_);
}

void CallTimeMonitor::schedule_next_timing() {
  unusual_.clear();
  const std::int64_t calls = work_per_timing * timing_cost_ / std::max(usual_, Time{1});
  calls_until_due_ =
      static_cast<int>(std::clamp(calls, min_calls_between_timings, max_calls_between_timings));
}

bool CallTimeMonitor::has_changed_after(Time took) {
  if (is_usual(took)) {
    schedule_next_timing();
    return false;
  }
  unusual_.push_back(took);
  if (unusual_.size() < calls_to_confirm_change) {
    calls_until_due_ = 1;
    return false;
  }
  std::ranges::sort(unusual_);
  changed_time_ = unusual_[calls_to_confirm_change / 2];
  const bool is_first = usual_ == Time::zero();
  if (is_first) {
    accept();
  }
  schedule_next_timing();
  return !is_first;
}

}  // namespace collbench

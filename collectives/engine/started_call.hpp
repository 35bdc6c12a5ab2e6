#pragma once

#include <atomic>
#include <exception>
#include <memory>

#include "collectives/engine/arguments/staging.hpp"
#include "collectives/runtime/executor/execution.hpp"

namespace collbench {

// A schedule that runs on an application's buffers without blocking, one call at a time. It owns
// all that it needs meanwhile, so the plan and even the engine may go before it ends.
class StartedCall {
 public:
  explicit StartedCall(std::shared_ptr<const CompiledSchedule> compiled)
      : execution_{std::move(compiled), Workspace::Source::pool} {}
  StartedCall(const StartedCall&) = delete;
  StartedCall& operator=(const StartedCall&) = delete;
  ~StartedCall() { wait(); }

  // In the whole process.
  static bool is_any_in_flight() { return in_flight.load(std::memory_order_relaxed) > 0; }

  void start(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout);
  // These two keep a failure for `check`, since it may be another call that is waiting.
  bool test() { return advance(/*to_the_end=*/false); }
  void wait() { advance(/*to_the_end=*/true); }
  void check();

 private:
  bool advance(bool to_the_end);

  static inline std::atomic<int> in_flight = 0;

  Staging staging_;
  Execution execution_;
  bool is_in_flight_ = false;
  std::exception_ptr failure_;
};

}  // namespace collbench

// How executions that overlap share the process's time.
#include <algorithm>
#include <atomic>
#include <mutex>

#include "collectives/runtime/executor/execution.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {

// The executions that have begun and not ended, oldest first. It holds the lock while it exists.
class Execution::InFlight {
 public:
  static bool is_empty() { return count.load(std::memory_order_relaxed) == 0; }

  void add(Execution& execution) {
    executions().push_back(&execution);
    execution.is_in_flight_ = true;
    ++count;
  }

  void remove(Execution& execution) {
    std::erase(executions(), &execution);
    execution.is_in_flight_ = false;
    --count;
  }

  bool holds_only(const Execution& execution) { return count == 1 && execution.is_in_flight_; }

  void advance_all() {
    for (std::size_t index = 0; index < executions().size();) {
      Execution& execution = *executions()[index];
      if (has_its_lane(index) && advance_to_end_or_failure(execution)) {
        remove(execution);
      } else {
        ++index;
      }
    }
  }

  // Rethrows what went wrong, whichever thread was advancing it then.
  bool has_ended(Execution& execution) {
    if (execution.failure_) {
      std::rethrow_exception(std::exchange(execution.failure_, nullptr));
    }
    return !execution.is_in_flight_;
  }

 private:
  // Never destroyed: an application may make calls from its own static destructors.
  static std::vector<Execution*>& executions() {
    static auto& all = *new std::vector<Execution*>;
    return all;
  }

  // Executions with the same tags run one after the other.
  bool has_its_lane(std::size_t index) {
    const Execution& later = *executions()[index];
    return std::none_of(executions().data(), &executions()[index], [&](const Execution* earlier) {
      return earlier->tag_offset_ == later.tag_offset_ &&
             earlier->compiled_->messages == later.compiled_->messages;
    });
  }

  static bool advance_to_end_or_failure(Execution& execution) {
    try {
      return execution.advance();
    } catch (const std::exception&) {
      execution.failure_ = std::current_exception();
      return true;
    }
  }

  static inline std::mutex mutex;
  static inline std::atomic<int> count = 0;
  std::lock_guard<std::mutex> lock_{mutex};
};

Execution::~Execution() {
  try {
    Execution::wait();
  } catch (const std::exception&) {
    // Nobody is left to be told.
  }
}

void Execution::run(const Call& call) {
  begin(call, /*lane=*/0);
  if (InFlight::is_empty()) [[likely]] {
    return run_to_end();
  }
  InFlight{}.add(*this);
  wait();
}

void Execution::start(const Call& call) {
  begin(call, compiled_->messages->next_lane());
  InFlight in_flight;
  in_flight.add(*this);
  in_flight.advance_all();
}

bool Execution::test() {
  InFlight in_flight;
  in_flight.advance_all();
  return in_flight.has_ended(*this);
}

void Execution::wait() {
  for (;; relax(Time{1000})) {
    InFlight in_flight;
    if (in_flight.has_ended(*this)) {
      return;
    }
    if (in_flight.holds_only(*this)) {
      in_flight.remove(*this);
      break;
    }
    in_flight.advance_all();
    make_progress(communicator_);
  }
  run_to_end();
}

void Execution::advance_all() {
  if (!InFlight::is_empty()) {
    InFlight{}.advance_all();
  }
}

}  // namespace collbench

#include "collectives/engine/started_call.hpp"

#include <utility>

namespace collbench {

void StartedCall::start(const ReadyPlan& plan, const Arguments& call, const CallLayout& layout) {
  execution_.start(staging_.pack(plan, call, layout));
  is_in_flight_ = true;
  ++in_flight;
}

bool StartedCall::advance(bool to_the_end) {
  if (!is_in_flight_) {
    return true;
  }
  try {
    if (to_the_end) {
      execution_.wait();
    } else if (!execution_.test()) {
      return false;
    }
    staging_.unpack();
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  is_in_flight_ = false;
  --in_flight;
  return true;
}

void StartedCall::check() {
  if (failure_) {
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

}  // namespace collbench

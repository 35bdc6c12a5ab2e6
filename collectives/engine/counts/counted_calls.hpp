#pragma once

#include <optional>

#include "collectives/engine/counts/backoff.hpp"
#include "collectives/engine/counts/local_plans.hpp"

namespace collbench {

// What an engine keeps for one collective whose counts differ by pair.
struct CountedCalls {
  // The local variant that was chosen whatever the counts. With one, the ranks compare nothing.
  std::optional<Variant> variant;
  LocalPlans plans;
  Backoff backoff;
  // How long a call must take to pay for one comparison.
  Time comparison_price{};
  // Until the ranks compare counts after all. Negative for never.
  std::int64_t calls_on_trust = -1;

  void count_call() {
    if (--calls_on_trust == 0) [[unlikely]] {
      variant.reset();
      plans.clear();
      backoff = Backoff{};
    }
  }
};

}  // namespace collbench

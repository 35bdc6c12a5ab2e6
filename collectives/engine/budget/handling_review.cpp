#include "collectives/engine/budget/handling_review.hpp"

#include <algorithm>

namespace collbench {
namespace {

// In the time that a vote takes. Both periods and pauses double while the votes agree.
constexpr int shortest_period = 32;
constexpr int longest_period = 1024;
constexpr int shortest_pause = 128;
constexpr int longest_pause = 8192;
// Handling may add one part in so many to the calls.
constexpr int calls_per_handling = 10;

}  // namespace

HandlingReview::HandlingReview(Time vote)
    : until_vote_{shortest_period * vote},
      vote_{vote},
      period_{shortest_period * vote},
      pause_{shortest_pause * vote} {}

std::int64_t HandlingReview::calls_to_pass_on(Time call, Time handling, const Communicator& ranks) {
  handling_ += handling;
  if (until_vote_.outlasts(call)) {
    until_vote_.pay(call);
    return 0;
  }
  const Time reviewed = period_ - until_vote_.left() + call;
  const bool is_dear = ranks.any(calls_per_handling * handling_ > reviewed);
  const std::int64_t paused_calls = is_dear ? 1 + pause_ / call : 0;
  period_ = is_dear ? shortest_period * vote_ : std::min(2 * period_, longest_period * vote_);
  pause_ = is_dear ? std::min(2 * pause_, longest_pause * vote_) : shortest_pause * vote_;
  until_vote_ = Debt{period_};
  handling_ = {};
  return paused_calls;
}

}  // namespace collbench

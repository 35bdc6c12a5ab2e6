#pragma once

#include <algorithm>

#include "collectives/base/units.hpp"

namespace collbench {

// The time that calls must still take, by CostEstimates, before some work of ours is paid for. All
// ranks count the same calls against it, so it is settled at the same call on all.
class Debt {
 public:
  // One that is never settled, for where there is no work to wait for.
  Debt() = default;
  explicit Debt(Time amount) : left_{amount} {}

  bool outlasts(Time call) const { return call < left_; }
  // For a call that it outlasts.
  void pay(Time call) { left_ -= call; }
  // Counts a call. True if that settles it, and then for every call until more is owed.
  bool is_settled_by(Time call) {
    left_ = outlasts(call) ? left_ - call : std::min(left_, Time::zero());
    return left_ <= Time::zero();
  }
  // A debt that began below zero is a credit, which this uses up first.
  void add(Time amount) { left_ += amount; }

  Time left() const { return left_; }

 private:
  Time left_ = Time::max();
};

}  // namespace collbench

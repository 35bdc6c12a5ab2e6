#pragma once

#include "collectives/schedule/builder.hpp"

namespace collbench {

// Lets the segments of a pipeline set out at even intervals, so that none queues behind another.
struct Pacer {
  // Zero: each sets out as soon as it can.
  Time interval{};

  // The step that a segment waits for, if it has to wait for `also` as well.
  StepId gate(Builder& builder, std::int64_t index, StepId also = no_step) const {
    return index * interval > Time::zero() ? builder.hold_until(index * interval, {also}) : also;
  }
};

}  // namespace collbench

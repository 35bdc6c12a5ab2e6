#pragma once

#include <cstdint>
#include <vector>

#include "collectives/base/units.hpp"

namespace collbench {

enum class Buffer : std::uint8_t { input, output, scratch };

struct Range {
  Buffer buffer = Buffer::scratch;
  Bytes offset = 0;
  Bytes size = 0;

  Bytes end() const { return offset + size; }
  Range slice(Bytes from, Bytes length) const { return {buffer, offset + from, length}; }
  bool operator==(const Range&) const = default;
};

enum class Action : std::uint8_t {
  send,        // `source` to `peer`; done when the buffer is free, perhaps before it is delivered
  receive,     // from `peer` into `target`
  combine,     // target = source op target: `source` is the left operand
  copy,        // target = source
  hold_until,  // done `delay` after the rank entered the collective
  hold_for,    // done `delay` after the steps that it follows
  compute,     // keeps the CPU busy for `delay`, outside MPI
};

using StepId = std::int32_t;
inline constexpr StepId no_step = -1;

struct Step {
  Action action = Action::copy;
  // The send is done only once its receive has started.
  bool synchronous = false;
  Rank peer = no_rank;
  int tag = 0;
  Range source;
  Range target;
  Time delay{};
  // Earlier steps that must be done before this one starts.
  std::vector<StepId> after;
};

// One rank's part in one collective call. Steps that are ready start in the order listed.
struct Schedule {
  std::vector<Step> steps;
  Bytes scratch_size = 0;
};

// A schedule's dependencies turned around, for those who run it.
class Dependents {
 public:
  explicit Dependents(const Schedule& schedule);

  template <class Visit>
  void each_of(StepId step, Visit visit) const {
    for (StepId i = starts_[step]; i < starts_[step + 1]; ++i) {
      visit(dependents_[i]);
    }
  }

 private:
  std::vector<StepId> starts_;
  std::vector<StepId> dependents_;
};

}  // namespace collbench

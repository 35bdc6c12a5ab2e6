#pragma once

#include <map>
#include <vector>

#include "collectives/schedule/schedule.hpp"

namespace collbench {

// Remembers which steps last touched each byte of one buffer, to tell a new step what it must
// wait for.
class Hazards {
 public:
  // Each appends to `after` the steps that conflict with the access.
  void read(StepId step, Range range, std::vector<StepId>& after);
  void write(StepId step, Range range, std::vector<StepId>& after);

 private:
  struct Users {
    StepId writer = no_step;
    std::vector<StepId> readers;
  };
  // Each entry holds from its offset to the next entry's.
  using Stretches = std::map<Bytes, Users>;

  Stretches::iterator cut_at(Bytes offset);

  Stretches stretches_{{0, {}}};
};

}  // namespace collbench

#pragma once

#include <vector>

#include "benchmarks/predict/replay_collectives.hpp"
#include "collectives/model/predictor/predictor.hpp"

namespace collbench {

// Where a rank's time goes. The parts add up to its total.
struct TimeSplit {
  Time compute{};
  Time overhead{};
  Time waiting{};
  // In calls that no model covers, as recorded.
  Time unmodelled{};

  Time total() const { return compute + overhead + waiting + unmodelled; }
};

struct Replay {
  std::vector<TimeSplit> ranks;
  Time finish{};
  bool overflows_a_queue = false;
};

// Turns each rank's calls into one schedule and has the predictor play them. Throws InputError,
// with rank and position, if the program would deadlock there, and past the limit of steps.
Replay replay(const trace::Trace& trace, ReplayedCollectives& collectives, const Platform& platform,
              Model model, double compute_factor);

}  // namespace collbench

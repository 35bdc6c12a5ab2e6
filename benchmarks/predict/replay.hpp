#pragma once

#include <vector>

#include "benchmarks/predict/replay_collectives.hpp"
#include "collectives/model/predictor/predictor.hpp"

namespace collbench {

// Where a rank's time goes. The first four parts add up to its total.
struct TimeSplit {
  Time compute{};
  Time overhead{};
  Time waiting{};
  // In calls that no model covers, as recorded.
  Time unmodelled{};
  // Of the overhead and the waiting, what passes between entering such a call and leaving it.
  std::map<trace::Operation, Time> collectives;

  Time total() const { return compute + overhead + waiting + unmodelled; }
  // The rest of the overhead and the waiting.
  Time point_to_point() const;
};

struct Replay {
  std::vector<TimeSplit> ranks;
  Time finish{};
  AlgorithmUses uses;
  bool overflows_a_queue = false;
};

// Turns each rank's calls into one schedule and has the predictor play them. Throws InputError,
// with rank and position, if the program would deadlock there, and past the limit of steps.
Replay replay(const trace::Trace& trace, ReplayedCollectives& collectives, const Platform& platform,
              Model model, double compute_factor);

}  // namespace collbench

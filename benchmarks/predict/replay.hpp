#pragma once

#include <optional>
#include <utility>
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
  // Of the waiting, what passes while the rank could compute but another has its core.
  Time wait_for_core{};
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
  // If ranks share cores: the earliest and the latest finish of the replays whose median this is.
  std::optional<std::pair<Time, Time>> finish_range;
};

// The order in which ranks get a shared core is chance, and decides races between their messages.
inline constexpr int shared_core_replays = 5;

// Turns each rank's calls into one schedule and has the predictor play them. Throws InputError,
// with rank and position, if the program would deadlock there, and past the limit of steps.
Replay replay(const trace::Trace& trace, ReplayedCollectives& collectives, const Platform& platform,
              Model model, double compute_factor);

}  // namespace collbench

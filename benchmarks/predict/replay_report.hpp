#pragma once

#include <optional>
#include <string>

#include "benchmarks/predict/replay.hpp"

namespace collbench {

// A program as it is, and under a tuning file's rules if one is given.
struct Replays {
  Replay plain;
  std::optional<Replay> tuned;
};

// Each rank's time, then the mean over the ranks by what they do, then the algorithms.
std::string format_replays(const Replays& replays);

// A row for each rank.
std::string replays_as_csv(const Replays& replays, Model model);

}  // namespace collbench

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectives/model/predictor/predictor.hpp"
#include "collectives/schedule/problem.hpp"
#include "harness/results/network_view.hpp"

namespace collbench {

// One variant's schedules for one call, and what the model expects of them.
struct Explanation {
  std::string variant;
  std::string detail;
  Problem problem;
  Platform platform;
  std::vector<Schedule> schedules;
  Prediction prediction;
  // None if the network fits no tree.
  std::optional<Time> bound;
  std::optional<NetworkView> network;
  // Empty if the checker has proved the schedules.
  std::string why_unchecked;
};

std::string as_text(const Explanation& explanation);
std::string as_json(const Explanation& explanation);

}  // namespace collbench

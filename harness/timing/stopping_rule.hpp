#pragma once

#include <optional>
#include <vector>

#include "harness/timing/measurement.hpp"

namespace collbench {

// How much to sample in a cell. It reads only figures that all ranks share.
struct StoppingRule {
  // A fixed number of samples, instead of the rule.
  std::optional<int> samples;
  // For each variant of the cell; the least number of rounds is taken regardless.
  Time time_cap = std::chrono::seconds{1};
  // Rounds stop only at a multiple of this, so that rotating roots all count alike.
  int cycle = 1;

  // For a variant whose sample costs this much, with its refilling and waiting.
  int samples_in_round(int round, Time cost) const;

  // From 0 to 1, which means stop.
  double progress(int rounds, Time elapsed, const std::vector<Measurement>& measurements) const;
};

}  // namespace collbench

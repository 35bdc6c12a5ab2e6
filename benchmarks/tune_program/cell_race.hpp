#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "benchmarks/tune_program/rehearsal.hpp"

namespace collbench {

struct RaceEntry {
  std::string variant;
  // What the program pays once for having it among its rules.
  Time start_cost{};
};

struct RaceResult {
  // Empty if no variant could run.
  std::string best;
  // Of all the program's calls, planning included, by the fresh measurement.
  Time with_best{};
  Time with_native{};
  bool beats_native = false;
  int measured = 0;
  // Wrong results and failures, for people.
  std::vector<std::string> faults;
};

// Collective. Screens the entries in their order, compares the leaders, and measures the best
// afresh against native. It takes about `budget`, or as long as the least number of turns needs.
RaceResult race(const ProgramCell& cell, const Tuning& tuning, Sampler& sampler,
                const std::vector<RaceEntry>& entries, Time budget);

// Of that least number of turns, by the profile.
Time shortest_race(const ProgramCell& cell);

}  // namespace collbench

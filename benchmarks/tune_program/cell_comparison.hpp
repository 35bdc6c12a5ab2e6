#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "benchmarks/tune_program/program_call_timer.hpp"

namespace collbench {

struct CellCandidate {
  std::string variant;
  // What the program pays once for having it among its rules.
  Time start_cost{};
};

struct ComparisonResult {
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

// Collective. Screens the candidates in their order, compares the leaders, and measures the best
// afresh against native. It takes about `budget`, or as long as the least number of turns needs.
ComparisonResult compare_candidates(const ProgramCell& cell, const Tuning& tuning, Sampler& sampler,
                                    const std::vector<CellCandidate>& candidates, Time budget);

// Of that least number of turns, by the profile.
Time shortest_comparison(const ProgramCell& cell);

}  // namespace collbench

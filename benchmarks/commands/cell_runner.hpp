#pragma once

#include "benchmarks/commands/surroundings.hpp"
#include "benchmarks/commands/sweep.hpp"
#include "harness/results/json_files.hpp"
#include "harness/tournament.hpp"

namespace collbench {

struct CellResult {
  // An entry for each variant. Predictions, bounds and drops are on rank 0 only.
  std::vector<Row> rows;
  std::vector<Measurement> measurements;
  std::vector<Timeline> timelines;
  // At the last root.
  Problem problem;
};

struct CellObserver {
  std::function<void(const CaseKey&)> on_turn = [](const CaseKey&) {};
  std::function<void(double done)> on_progress = [](double) {};
};

// Measures the cells of a sweep, and sets the model's figures beside the measured ones.
// Everything here is collective.
class CellRunner {
 public:
  CellRunner(const Communicator& ranks, Surroundings& surroundings, const Sweep& sweep,
             const SamplingOptions& sampling, std::uint64_t seed, bool record_timelines);

  // Measures whatever speeds the sweep will need, so that all its cells have them.
  void calibrate();
  CellResult run(const Cell& cell, const CellObserver& observer = {});

  Time clock_error() const { return clock_.error(); }

 private:
  Contest contest_for(const Cell& cell) const;

  const Communicator& ranks_;
  Surroundings& surroundings_;
  const Sweep& sweep_;
  SamplingOptions sampling_;
  std::uint64_t seed_;
  bool record_timelines_;
  SyncedClock clock_;
  Sampler sampler_;
};

}  // namespace collbench

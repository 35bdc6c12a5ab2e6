#pragma once

#include "benchmarks/run/options.hpp"
#include "benchmarks/run/run_environment.hpp"
#include "benchmarks/sweep/sweep.hpp"
#include "harness/results/json_files.hpp"
#include "harness/timing/cell_sampler.hpp"

namespace collbench {

struct CellResult {
  // An entry for each variant. Predictions, bounds and drops are on rank 0 only.
  std::vector<Row> rows;
  std::vector<Measurement> measurements;
  std::vector<Timeline> timelines;
  // At the last root.
  std::vector<Group> groups;
  std::optional<NetworkView> network;
  // Whether the rows have no bound because the network fits no tree.
  bool is_bound_withheld = false;
};

struct CellObserver {
  std::function<void(const CaseKey&)> on_turn = [](const CaseKey&) {};
  std::function<void(double done)> on_progress = [](double) {};
  // No more calls follow.
  std::function<void()> on_measured = [] {};
};

// All but its problem and its memory.
CellSpec cell_spec_for(const Sweep& sweep, const Cell& cell, const RunOptions& options);
std::vector<CaseKey> keys_of(const Sweep& sweep, const Cell& cell,
                             const RunEnvironment& environment, const SamplingOptions& sampling);

// Measures the cells of a sweep, and sets the model's figures beside the measured ones.
// Everything here is collective.
class CellRunner {
 public:
  CellRunner(const Communicator& ranks, RunEnvironment& environment, const Sweep& sweep,
             const RunOptions& options);

  // Measures whatever speeds the sweep will need, so that all its cells have them.
  void calibrate();
  CellResult run(const Cell& cell, const CellObserver& observer = {});

  Time clock_error() const { return clock_.error(); }

 private:
  const Communicator& ranks_;
  RunEnvironment& environment_;
  const Sweep& sweep_;
  const RunOptions& options_;
  MemoryBudget memory_;
  SyncedClock clock_;
  Sampler sampler_;
};

}  // namespace collbench

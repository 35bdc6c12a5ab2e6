#pragma once

#include <memory>
#include <string>

#include "benchmarks/tune_program/program_cells.hpp"
#include "collectives/engine/engine.hpp"
#include "harness/timing/sampler.hpp"
#include "harness/validation/reduction.hpp"

namespace collbench {

// Makes a cell's calls as the program would: through the preload's engine, on all communicators of
// the set at once. Its methods are collective over the job.
class ProgramCallTimer {
 public:
  // `tuning` has the platform and the communicators.
  ProgramCallTimer(const ProgramCell& cell, const Tuning& tuning, Sampler& sampler);
  ~ProgramCallTimer();

  // One that follows a rule for this variant, and has no plans yet.
  std::unique_ptr<Engine> engine_for(const std::string& variant) const;

  struct Turn {
    // What the sequences took, and what all the program's calls would take at that pace.
    Time measured{};
    Time in_program{};
  };
  // Runs each sequence once and checks the results. Turns of one number have the same arrivals.
  // Throws CaseFailure or Stopped.
  Turn take_turn(Engine& engine, std::size_t number);

 private:
  class LoadedSequence;
  void load_sequences();

  const ProgramCell& cell_;
  const Tuning& tuning_;
  Sampler& sampler_;
  const CommunicatorSet& set_;
  // This rank's place in the set, or its size for a rank outside.
  std::size_t own_;
  Communicator group_;
  Reduction reduction_;
  std::vector<std::unique_ptr<LoadedSequence>> sequences_;
  int loaded_ = 0;
};

}  // namespace collbench

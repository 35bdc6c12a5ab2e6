#pragma once

#include "benchmarks/tune/library_rules.hpp"
#include "benchmarks/tune/options.hpp"
#include "benchmarks/tune/tasks.hpp"

namespace collbench {

// The files that `tune` writes, on rank 0. A write that fails leaves the file as it was and stops
// nothing: the disk may have room again by the next.
class TuningFiles {
 public:
  explicit TuningFiles(const TuneOptions& options) : options_{options} {}

  // After each cell, so that even a kill loses no more than one.
  void save_progress(const Tuning& tuning);
  // Prints what it cannot write, and is then false.
  bool finish(const Tuning& tuning, const TuningTasks& tasks) const;

 private:
  bool finish_ompi_rules(const TuningTasks& tasks, int ranks) const;
  bool finish_mpich_rules(const TuningTasks& tasks, int ranks) const;

  const TuneOptions& options_;
  bool has_warned_ = false;
};

}  // namespace collbench

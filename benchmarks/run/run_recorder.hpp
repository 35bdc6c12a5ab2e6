#pragma once

#include <cstdio>
#include <optional>

#include "benchmarks/run/options.hpp"
#include "benchmarks/run/progress.hpp"
#include "benchmarks/run/rank_count_run.hpp"
#include "benchmarks/run/ranking_table.hpp"
#include "harness/results/resumption.hpp"
#include "harness/supervision/stop_request.hpp"

namespace collbench {

// Throws InputError unless the run may write the files that it names. It changes nothing.
void check_run_outputs(const RunOptions& options, const std::optional<Testbed>& testbed);

// Rank 0's side of a run: its files, its progress and its tables. Failures are InputErrors.
class RunRecorder {
 public:
  // `keys` are the cases of this launch.
  RunRecorder(const RunOptions& options, Metadata metadata, const std::optional<Testbed>& testbed,
              const std::vector<CaseKey>& keys);
  ~RunRecorder();

  ResumeAction action(const CaseKey& key) const;

  CellObserver begin_cell(const std::string& title, std::size_t cases);
  // `keys` are all the cell's cases, and `result` has those that were measured, if any.
  void end_cell(const std::string& title, const std::vector<CaseKey>& keys, CellResult result,
                Time clock_error);
  void finish(Stop stop);

  // With the rows of earlier launches.
  const std::vector<FinishedCell>& cells() const { return cells_; }
  bool has_faults() const;

 private:
  void leave_failure_of(const CaseKey& key) const;
  void record(CellResult& result, bool has_winner, Time clock_error);
  void warn(const std::vector<std::string>& warnings);

  const RunOptions& options_;
  ResultPaths paths_;
  int part_;
  std::optional<FileLock> lock_;
  Resumption earlier_;
  std::size_t cases_;
  std::size_t cases_left_ = 0;
  // None if earlier launches have left nothing to do.
  std::optional<ResultFiles> files_;
  Progress progress_{0};
  std::vector<FinishedCell> cells_;
};

}  // namespace collbench

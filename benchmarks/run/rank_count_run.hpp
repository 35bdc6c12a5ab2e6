#pragma once

#include <optional>
#include <vector>

#include "benchmarks/run/cell_runner.hpp"
#include "benchmarks/run/options.hpp"
#include "harness/supervision/watchdog.hpp"

namespace collbench {

// What a run has to do about a case.
enum class ResumeAction : std::uint8_t {
  record,
  // It has a row, and is measured again only for the others in its cell to be compared with.
  accompany,
  // It has a row that is not ok.
  leave,
};

// The part of a run that has one rank count. The launch's first ranks run it, and the others wait.
class RankCountRun {
 public:
  // Collective over the launch. Throws InputError on all its ranks.
  RankCountRun(const RunOptions& options, const Communicator& world, const RunEnvironment& launch,
               int count);

  bool is_member() const { return sweep_.has_value(); }
  // Collective over the launch: the others sleep until the members are here too.
  void rejoin() const;

  // All below is for members only.
  const Communicator& ranks() const { return ranks_; }
  bool is_oversubscribed() const { return is_oversubscribed_; }
  Sweep& sweep() { return *sweep_; }
  std::vector<CaseKey> keys(const Cell& cell) const;

  // Collective; the first call calibrates. Throws Stopped.
  CellResult measure(const Cell& cell, Watchdog& watchdog,
                     const std::function<CellObserver()>& begin);
  Time clock_error() const { return runner_->clock_error(); }

 private:
  const RunOptions& options_;
  const Communicator& world_;
  bool is_whole_launch_;
  Communicator ranks_;
  bool is_oversubscribed_ = false;
  std::optional<RunEnvironment> environment_;
  std::optional<Sweep> sweep_;
  std::optional<CellRunner> runner_;
};

}  // namespace collbench

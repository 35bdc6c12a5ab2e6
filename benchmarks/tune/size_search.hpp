#pragma once

#include <functional>

#include "benchmarks/tune/cell_tuner.hpp"
#include "benchmarks/tune/options.hpp"
#include "benchmarks/tune/tasks.hpp"

namespace collbench {

// Shares the session's time among the tasks: first their cells, then the sizes between them.
// Both steps are collective.
class SizeSearch {
 public:
  SizeSearch(const TuneOptions& options, const Sweep& sweep, const Platform& platform,
             const Communicator& ranks, TuningSession& session, TuningTasks& tasks)
      : options_{options},
        sweep_{sweep},
        platform_{platform},
        ranks_{ranks},
        session_{session},
        tasks_{tasks} {}

  // Those that are not tuned yet and fit into the time.
  void tune_cells(const std::function<void()>& after_each);
  // Where the winner changes from one size to the next.
  void place_boundaries();

 private:
  // Without what the checks of the cells tuned so far will take.
  Time time_to_spare() const { return session_.time_left() - time_for_checks_; }

  std::vector<Candidate> candidates_for(const Task& task, const Problem& problem) const;
  CellRequest request_for(const Task& task, int tasks_left) const;
  // False if the time does not suffice.
  bool tune(const Task& task, int tasks_left);

  const TuneOptions& options_;
  const Sweep& sweep_;
  const Platform& platform_;
  const Communicator& ranks_;
  TuningSession& session_;
  TuningTasks& tasks_;
  // Series whose next size did not fit into the time, so that no larger one will.
  std::set<std::size_t> cut_short_;
  Time time_for_checks_{};
};

}  // namespace collbench

#pragma once

#include "benchmarks/sweep/sweep.hpp"
#include "benchmarks/tune/tuned_cell.hpp"

namespace collbench {

// The sweep that `tune` makes of what was typed. Throws InputError.
SweepOptions cells_to_tune(SweepOptions options);

// For "rotate", all ranks. Throws InputError.
std::vector<Rank> parse_root_list(const std::string& text, int ranks);

// A cell of the sweep at one root.
struct Task {
  const Cell* cell;
  Rank root;
  std::size_t series;
  std::string title;
};

// What there is to tune, and what is known so far. The same on all ranks.
struct TuningTasks {
  // By series.
  std::vector<Task> all;
  std::vector<Series> series;

  // Null if the cell is not tuned.
  TunedCell* result_of(const Task& task);
  void record_shape(const Task& task, const Problem& problem);
  std::vector<Rule> rules() const;
  std::vector<Variant> forced_variants() const;
};

// One root of each speed class; within a node they are all alike.
TuningTasks list_tasks(const Sweep& sweep, const std::vector<Rank>& roots,
                       const Platform& platform);

}  // namespace collbench

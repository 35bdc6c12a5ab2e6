#pragma once

#include "benchmarks/tune/tuned_cell.hpp"

namespace collbench {

struct CheckedCell {
  std::string title;
  // Null if the cell was left out.
  const TunedCell* tuned = nullptr;
  // Empty where native stays, or time ran out.
  FreshResults fresh;
  // Variants that had won, but did not win afresh.
  std::vector<std::string> dropped;
};

// A table of the gains over native, and what was left out and why.
std::string format_gains(const std::vector<CheckedCell>& cells, bool was_stopped);

}  // namespace collbench

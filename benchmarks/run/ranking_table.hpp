#pragma once

#include <string>
#include <vector>

#include "harness/results/row.hpp"

namespace collbench {

struct FinishedCell {
  std::string title;
  std::vector<Row> rows;
};

// Every variant of one cell, fastest first.
std::string format_ranking(const FinishedCell& cell);

// Each cell's winner, its ties and its gain over `native`; then what went wrong.
std::string format_winners(const std::vector<FinishedCell>& cells);

}  // namespace collbench

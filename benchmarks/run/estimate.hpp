#pragma once

#include <string>
#include <vector>

#include "benchmarks/run/options.hpp"
#include "benchmarks/sweep/sweep.hpp"
#include "harness/supervision/memory_budget.hpp"

namespace collbench {

struct CaseEstimate {
  // Planning, warm-up, samples and checks, if its cell does not settle early.
  Time time{};
  // On the fullest node, were it alone in its cell.
  Bytes memory = 0;
  // Empty if it would run.
  std::string why_skipped;
};

struct CellEstimate {
  // For each variant.
  std::vector<CaseEstimate> cases;
  // On the fullest node.
  Bytes memory = 0;
};

// From plans and the cost model alone. The sweep must be one that needs no other rank.
CellEstimate estimate_cell(const Sweep& sweep, const Cell& cell, const RunOptions& options,
                           const Platform& platform, MemoryBudget budget);

}  // namespace collbench

#pragma once

#include "collectives/schedule/problem.hpp"
#include "harness/results/row.hpp"

// A row's time as bandwidths, by nccl-tests' formulas, and as a share of its bound.
namespace collbench {

struct Volume {
  // The largest buffer of any rank.
  double whole_vector = 0;
  // What a perfect algorithm sends through the busiest rank's link, in its busier direction.
  double on_bus = 0;
};

// The problem must hold all counts.
Volume volume_of(const Problem& problem);

// For rows that have their times and bounds. `problem` is at the last of so many roots.
void add_rates(std::span<Row> rows, const Problem& problem, std::size_t roots);

// For people, and empty for no value: "23.9", and "1.25x (80%)" for a time a quarter over its
// bound.
std::string format_bandwidth(Row::Number mb_s);
std::string format_bound_share(const Row& row);

}  // namespace collbench

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/timing/sampler.hpp"
#include "harness/timing/statistics.hpp"

namespace collbench {

enum class Status { ok, wrong, skipped, failed };

std::string name_of(Status status);

// All that was learnt of one variant in one cell.
struct Measurement {
  Status status = Status::ok;
  std::string reason;
  // Round r of every variant of the cell was taken at about the same moment.
  std::vector<std::vector<Sample>> rounds;
  // The slowest rank's planning, counts exchange included, or making of a persistent request.
  Time setup{};
  // Of a non-blocking call, one for each round: without and with test calls.
  std::vector<double> overlaps_pct;
  std::vector<double> tested_overlaps_pct;
  std::string detail;
  // Over all its samples. On rank 0 of the lab only.
  std::optional<std::int64_t> switch_drops;

  bool is_ok() const { return status == Status::ok; }

  // One field of every sample, in microseconds.
  std::vector<double> all_us(Time Sample::*field = &Sample::time) const;
  std::vector<double> round_medians_us() const;
  double median_us() const { return median(all_us()); }
  // From the round medians, since the samples within a round are not independent.
  std::optional<Interval> interval_us() const;
};

// How many times faster `one` is than `other`, which was measured in the same rounds.
struct Speedup {
  double ratio = 1;
  // Of the per-round ratios.
  std::optional<Interval> interval;

  // With too few rounds for an interval, only equal times tie.
  bool is_tie() const { return interval ? interval->contains(1) : ratio == 1; }
};
Speedup speedup_of(const Measurement& one, const Measurement& other);

}  // namespace collbench

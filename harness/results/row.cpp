#include "harness/results/row.hpp"

#include <algorithm>
#include <cmath>

namespace collbench {
namespace {

// With fewer, the 95th percentile is just the largest sample.
constexpr std::size_t min_samples_for_p95 = 20;

constexpr NumericColumn figure_columns[] = {
    {"samples", &Row::samples},
    {"median_us", &Row::median_us},
    {"ci_low_us", &Row::ci_low_us},
    {"ci_high_us", &Row::ci_high_us},
    {"min_us", &Row::min_us},
    {"p95_us", &Row::p95_us},
    {"rank_mean_us", &Row::rank_mean_us},
    {"setup_us", &Row::setup_us},
    {"predicted_us", &Row::predicted_us},
    {"bound_us", &Row::bound_us},
    {"rounds", &Row::rounds},
    {"late_starts", &Row::late_starts},
    {"speedup", &Row::speedup},
    {"speedup_low", &Row::speedup_low},
    {"speedup_high", &Row::speedup_high},
    {"from_last_us", &Row::from_last_us},
    {"arrival_asked_us", &Row::arrival_asked_us},
    {"arrival_achieved_us", &Row::arrival_achieved_us},
    {"switch_drops", &Row::switch_drops},
    {"payback_calls", &Row::payback_calls},
    {"algbw_mb_s", &Row::algbw_mb_s},
    {"busbw_mb_s", &Row::busbw_mb_s},
    {"bound_share_pct", &Row::bound_share_pct},
    {"overlap_pct", &Row::overlap_pct},
    {"overlap_tested_pct", &Row::overlap_tested_pct},
};

Row row_of(const CaseKey& key, const Measurement& measurement) {
  Row row{.key = key,
          .status = measurement.status,
          .reason = measurement.reason,
          .detail = measurement.detail};
  if (!measurement.is_ok()) {
    return row;
  }
  const std::vector<double> times = measurement.all_us();
  row.samples = times.size();
  row.rounds = measurement.rounds.size();
  row.median_us = median(times);
  row.min_us = std::ranges::min(times);
  if (const std::optional<Interval> interval = measurement.interval_us()) {
    row.ci_low_us = interval->low;
    row.ci_high_us = interval->high;
  }
  if (times.size() >= min_samples_for_p95) {
    row.p95_us = quantile(times, 0.95);
  }
  row.rank_mean_us = median(measurement.all_us(&Sample::rank_mean));
  row.from_last_us = median(measurement.all_us(&Sample::from_last));
  row.arrival_asked_us = median(measurement.all_us(&Sample::delay_asked));
  row.arrival_achieved_us = median(measurement.all_us(&Sample::delay_achieved));
  row.late_starts = 0;
  for (const std::vector<Sample>& round : measurement.rounds) {
    *row.late_starts += static_cast<double>(std::ranges::count_if(round, &Sample::late));
  }
  // A simulation does not charge for computing, so it cannot tell what planning costs.
  if (!time_is_simulated()) {
    row.setup_us = to_us(measurement.setup);
  }
  if (!measurement.overlaps_pct.empty()) {
    row.overlap_pct = median(measurement.overlaps_pct);
    row.overlap_tested_pct = median(measurement.tested_overlaps_pct);
  }
  if (measurement.switch_drops) {
    row.switch_drops = static_cast<double>(*measurement.switch_drops) / *row.samples;
  }
  return row;
}

void compare_with_native(Row& row, const Measurement& measurement, const Measurement& native) {
  const Speedup gain = speedup_of(measurement, native);
  row.speedup = gain.ratio;
  if (gain.interval) {
    row.speedup_low = gain.interval->low;
    row.speedup_high = gain.interval->high;
  }
  if (row.setup_us && !row.key.is_library() && gain.ratio > 1 && !gain.is_tie()) {
    const double extra_setup_us = std::max(0.0, *row.setup_us - to_us(native.setup));
    row.payback_calls = std::ceil(extra_setup_us / (native.median_us() - *row.median_us));
  }
}

}  // namespace

std::span<const NumericColumn> figures() {
  return figure_columns;
}

std::vector<Row> summarise(const std::vector<CaseKey>& keys,
                           const std::vector<Measurement>& measurements) {
  std::vector<Row> rows;
  std::vector<std::size_t> ok;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    rows.push_back(row_of(keys[i], measurements[i]));
    if (measurements[i].is_ok()) {
      ok.push_back(i);
    }
  }
  const auto winner = std::ranges::min_element(ok, {}, [&](auto i) { return rows[i].median_us; });
  const auto native =
      std::ranges::find(ok, VariantKind::library, [&](auto i) { return keys[i].kind; });
  for (const std::size_t i : ok) {
    if (i == *winner) {
      rows[i].verdict = "winner";
    } else if (speedup_of(measurements[*winner], measurements[i]).is_tie()) {
      rows[i].verdict = "tie";
    }
    if (native != ok.end()) {
      compare_with_native(rows[i], measurements[i], measurements[*native]);
    }
  }
  return rows;
}

}  // namespace collbench

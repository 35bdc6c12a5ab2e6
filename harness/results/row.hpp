#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "collectives/algorithms/registry.hpp"
#include "harness/timing/measurement.hpp"

namespace collbench {

// A case, as the key columns spell it. What does not apply is empty.
struct CaseKey {
  std::string collective;
  std::string variant;
  int ranks = 0;
  int nodes = 0;
  Bytes bytes = 0;
  std::string type;
  std::string op;
  std::string root;
  std::string pattern;
  std::string speeds;
  std::string arrival;
  std::string cluster;
  std::optional<double> slow_factor;
  std::string start;
  std::string buffers;
  std::string source;
  // These three have their columns near the end, and earlier releases have none.
  std::optional<double> uplink_mbit;
  CallMode mode = CallMode::blocking;
  std::string split = "1";
  // Follows from the variant, so it is no key column.
  VariantKind kind = VariantKind::textbook;

  bool is_library() const {
    return kind == VariantKind::library || kind == VariantKind::library_forced;
  }
};

// One line of the result CSV. docs/results.md says what each column means.
struct Row {
  using Number = std::optional<double>;

  CaseKey key;
  Status status = Status::ok;
  std::string reason;
  std::string verdict;
  std::string detail;
  // Whose predicted_us it is.
  std::string model;
  Number samples, median_us, ci_low_us, ci_high_us, min_us, p95_us, rank_mean_us;
  Number setup_us, predicted_us, bound_us;
  Number rounds, late_starts, speedup, speedup_low, speedup_high;
  Number from_last_us, arrival_asked_us, arrival_achieved_us, switch_drops, payback_calls;
  Number algbw_mb_s, busbw_mb_s, bound_share_pct, overlap_pct, overlap_tested_pct;
};

struct NumericColumn {
  const char* name;
  Row::Number Row::*member;
};
// The numeric result columns, in order.
std::span<const NumericColumn> figures();
// So many of them come before `verdict`. Later releases added the others, at the end of a line.
inline constexpr std::size_t figures_of_first_release = 20;

// The rows of one cell, with the winner, its ties and the gains over `native`.
std::vector<Row> summarise(const std::vector<CaseKey>& keys,
                           const std::vector<Measurement>& measurements);

}  // namespace collbench

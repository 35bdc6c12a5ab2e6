#include "benchmarks/run/ranking_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "benchmarks/common/table.hpp"
#include "collectives/base/text.hpp"
#include "harness/results/rates.hpp"

namespace collbench {
namespace {

constexpr std::size_t max_ties_named = 3;

std::string time_cell(Row::Number microseconds) {
  return microseconds ? format_time(from_us(*microseconds)) : "";
}

std::string ratio_cell(Row::Number ratio) {
  return ratio ? fmt::format("{:.2f}x", *ratio) : "";
}

std::string percent_cell(Row::Number percent) {
  return percent ? fmt::format("{:.0f}%", *percent) : "";
}

std::string gain_cell(const Row& row) {
  const bool is_within_noise = row.speedup_low && *row.speedup_low <= 1 && *row.speedup_high >= 1;
  if (row.key.kind == VariantKind::library && row.speedup) {
    return "-";
  }
  return ratio_cell(row.speedup) + (is_within_noise ? " (tie)" : "");
}

std::string bound_cell(const Row& row) {
  // Within one node the bound knows only of latency, and says little.
  const bool has_links = row.key.nodes > 1 || row.key.source == "throttled";
  return has_links ? format_bound_share(row) : "";
}

std::vector<Row> fastest_first(std::vector<Row> rows) {
  std::erase_if(rows, [](const Row& row) { return row.status != Status::ok; });
  std::ranges::stable_sort(rows, {}, &Row::median_us);
  return rows;
}

std::string ties_cell(const std::vector<Row>& ranked) {
  std::vector<std::string> names;
  for (const Row& row : ranked) {
    if (row.verdict == "tie") {
      names.push_back(row.key.variant);
    }
  }
  if (const std::size_t count = names.size(); count > max_ties_named) {
    names.resize(max_ties_named);
    names.push_back(fmt::format("{} more", count - max_ties_named));
  }
  return join(names, ", ");
}

std::string format_skips_and_faults(const std::vector<FinishedCell>& cells) {
  std::map<std::string, int> skipped;
  std::string faults;
  for (const auto& [title, rows] : cells) {
    for (const Row& row : rows) {
      if (row.status == Status::skipped) {
        ++skipped[row.reason];
      } else if (row.status != Status::ok) {
        faults += fmt::format("{}: {} {}: {}\n", upper_case(name_of(row.status)), title,
                              row.key.variant, row.reason);
      }
    }
  }
  std::string text;
  for (const auto& [reason, count] : skipped) {
    text += fmt::format("skipped {}: {}\n", counted(count, "case"), reason);
  }
  return text + faults;
}

}  // namespace

std::string format_ranking(const FinishedCell& cell) {
  Table table{{"variant", "median", "95% interval", "p95", "from last", "vs native", "of bound",
               "alg MB/s", "bus MB/s", "overlap", "tested", "drops", "plan"}};
  const std::vector<Row> ranked = fastest_first(cell.rows);
  for (const Row& row : ranked) {
    table.add({row.key.variant, time_cell(row.median_us),
               row.ci_low_us ? time_cell(row.ci_low_us) + " to " + time_cell(row.ci_high_us) : "",
               time_cell(row.p95_us), row.arrival_asked_us > 0 ? time_cell(row.from_last_us) : "",
               gain_cell(row), bound_cell(row), format_bandwidth(row.algbw_mb_s),
               format_bandwidth(row.busbw_mb_s), percent_cell(row.overlap_pct),
               percent_cell(row.overlap_tested_pct),
               row.switch_drops > 0 ? fmt::format("{:.0f}", std::ceil(*row.switch_drops)) : "",
               row.detail});
  }
  return ranked.empty()
             ? ""
             : fmt::format("\n{} ({})\n{}", cell.title, ranked[0].key.source, table.text());
}

std::string format_winners(const std::vector<FinishedCell>& cells) {
  Table table{{"cell", "source", "winner", "median", "vs native", "of bound", "ties with"}};
  for (const auto& [title, rows] : cells) {
    const std::vector<Row> ranked = fastest_first(rows);
    if (ranked.empty()) {
      table.add({title, rows[0].key.source, "none"});
      continue;
    }
    const Row& winner = ranked[0];
    table.add({title, winner.key.source, winner.key.variant, time_cell(winner.median_us),
               gain_cell(winner), bound_cell(winner), ties_cell(ranked)});
  }
  return "\nWinners\n" + table.text() + format_skips_and_faults(cells);
}

}  // namespace collbench

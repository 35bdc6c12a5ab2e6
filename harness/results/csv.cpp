#include "harness/results/csv.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace collbench {
namespace {

constexpr const char* later_key_header = "uplink_mbit,mode,split";

std::string later_key_cells(const CaseKey& key) {
  return fmt::format("{},{},{}", number_cell(key.uplink_mbit), name_of(key.mode), key.split);
}

// Each with a comma in front.
std::string figure_names(std::span<const NumericColumn> columns) {
  std::string names;
  for (const NumericColumn& figure : columns) {
    names += fmt::format(",{}", figure.name);
  }
  return names;
}

std::string figure_cells(const Row& row, std::span<const NumericColumn> columns) {
  std::string cells;
  for (const NumericColumn& figure : columns) {
    cells += "," + number_cell(row.*figure.member);
  }
  return cells;
}

}  // namespace

std::string number_cell(std::optional<double> value) {
  if (!value) {
    return "";
  }
  std::string text = fmt::format("{:.3f}", *value);
  text.erase(text.find_last_not_of('0') + 1);
  return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

std::string key_cells(const CaseKey& key) {
  return fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}", key.collective,
                     csv_cell(key.variant), key.ranks, key.nodes, key.bytes, key.type, key.op,
                     key.root, csv_cell(key.pattern), csv_cell(key.speeds), csv_cell(key.arrival),
                     csv_cell(key.cluster), number_cell(key.slow_factor), key.start, key.buffers,
                     key.source);
}

std::string csv_cell(std::string text) {
  // A row is one line, so that a file cut short loses whole rows only.
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, ' ');
  if (text.find_first_of("=+-@") == 0) {
    text.insert(0, 1, '\'');
  }
  return quoted_cell(text);
}

std::string quoted_cell(const std::string& text) {
  if (text.find_first_of(",;\"") == std::string::npos) {
    return text;
  }
  std::string quoted = "\"";
  for (const char letter : text) {
    quoted.append(letter == '"' ? 2 : 1, letter);
  }
  return quoted + '"';
}

std::string result_header() {
  return fmt::format("{},launch_id,status,reason{},verdict,detail,model,kind,memory,{}{}\n",
                     key_header, figure_names(figures().first(figures_of_first_release)),
                     later_key_header, figure_names(figures().subspan(figures_of_first_release)));
}

std::string result_line(const Row& row, const std::string& launch_id) {
  const std::string line = fmt::format(
      "{},{},{},{}{}", key_cells(row.key), launch_id, name_of(row.status), csv_cell(row.reason),
      figure_cells(row, figures().first(figures_of_first_release)));
  // Only imported results are of other memory than the host's.
  return fmt::format("{},{},{},{},{},host,{}{}\n", line, row.verdict, csv_cell(row.detail),
                     row.model, name_of(row.key.kind), later_key_cells(row.key),
                     figure_cells(row, figures().subspan(figures_of_first_release)));
}

std::string samples_header() {
  return fmt::format("{},launch_id,round,time_us,rank_mean_us,from_last_us,late,{}\n", key_header,
                     later_key_header);
}

std::string sample_lines(const CaseKey& key, const Measurement& measurement,
                         const std::string& launch_id) {
  const std::string cells = key_cells(key);
  std::string lines;
  for (std::size_t round = 0; round < measurement.rounds.size(); ++round) {
    for (const Sample& sample : measurement.rounds[round]) {
      lines += fmt::format("{},{},{},{},{},{},{:d},{}\n", cells, launch_id, round,
                           number_cell(to_us(sample.time)), number_cell(to_us(sample.rank_mean)),
                           number_cell(to_us(sample.from_last)), sample.late, later_key_cells(key));
    }
  }
  return lines;
}

}  // namespace collbench

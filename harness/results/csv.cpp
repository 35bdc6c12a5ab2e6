#include "harness/results/csv.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace collbench {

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
  std::string header = fmt::format("{},launch_id,status,reason", key_header);
  for (const NumericColumn& figure : figures()) {
    header += fmt::format(",{}", figure.name);
  }
  return header + ",verdict,detail,model,kind,memory,uplink_mbit\n";
}

std::string result_line(const Row& row, const std::string& launch_id) {
  std::string line = fmt::format("{},{},{},{}", key_cells(row.key), launch_id, name_of(row.status),
                                 csv_cell(row.reason));
  for (const NumericColumn& figure : figures()) {
    line += "," + number_cell(row.*figure.member);
  }
  // Only imported results are of other memory than the host's.
  return fmt::format("{},{},{},{},{},host,{}\n", line, row.verdict, csv_cell(row.detail), row.model,
                     name_of(row.key.kind), number_cell(row.key.uplink_mbit));
}

std::string samples_header() {
  return fmt::format("{},launch_id,round,time_us,rank_mean_us,from_last_us,late,uplink_mbit\n",
                     key_header);
}

std::string sample_lines(const CaseKey& key, const Measurement& measurement,
                         const std::string& launch_id) {
  const std::string cells = key_cells(key);
  std::string lines;
  for (std::size_t round = 0; round < measurement.rounds.size(); ++round) {
    for (const Sample& sample : measurement.rounds[round]) {
      lines += fmt::format("{},{},{},{},{},{},{:d},{}\n", cells, launch_id, round,
                           number_cell(to_us(sample.time)), number_cell(to_us(sample.rank_mean)),
                           number_cell(to_us(sample.from_last)), sample.late,
                           number_cell(key.uplink_mbit));
    }
  }
  return lines;
}

}  // namespace collbench

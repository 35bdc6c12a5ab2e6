#include "harness/results/csv_columns.hpp"

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "harness/results/csv.hpp"
#include "harness/results/digest.hpp"

namespace collbench {
namespace {

Status parse_status(const std::string& text) {
  for (const Status status : {Status::ok, Status::wrong, Status::skipped, Status::failed}) {
    if (name_of(status) == text) {
      return status;
    }
  }
  throw InputError(unknown_name("status", text, {"ok", "wrong", "skipped", "failed"}));
}

}  // namespace

Cells split_cells(std::string_view line) {
  line = line.substr(0, line.find_last_not_of("\r\n") + 1);
  Cells cells(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (is_quoted && line.substr(i, 2) == "\"\"") {
      cells.back() += line[i++];
    } else if (line[i] == '"') {
      is_quoted = !is_quoted;
    } else if (line[i] == ',' && !is_quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[i];
    }
  }
  return cells;
}

namespace {

// A case whose later columns have their defaults keeps the id that earlier releases gave it.
std::string id_of(Cells key, const std::string& uplink_mbit, const std::string& mode,
                  const std::string& split) {
  const auto add = [&](const char* name, const std::string& value, const std::string& usual) {
    if (!value.empty() && value != usual) {
      key.push_back(fmt::format("{}={}", name, value));
    }
  };
  const CaseKey usual;
  add("uplink_mbit", uplink_mbit, "");
  add("mode", mode, name_of(usual.mode));
  add("split", split, usual.split);
  return digest_of(join(key, "\n"));
}

}  // namespace

std::string case_id(const CaseKey& key) {
  return id_of(split_cells(key_cells(key)), number_cell(key.uplink_mbit), name_of(key.mode),
               key.split);
}

CsvColumns::CsvColumns(std::string_view header) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  names_ = split_cells(header.substr(header.starts_with(byte_order_mark) ? 3 : 0));
}

std::string CsvColumns::cell(const Cells& cells, std::string_view name) const {
  const std::size_t column = std::ranges::find(names_, name) - names_.begin();
  return column < std::min(names_.size(), cells.size()) ? cells[column] : "";
}

std::string CsvColumns::case_id(const Cells& cells) const {
  static const Cells key_names = split_cells(key_header);
  Cells key;
  for (const std::string& name : key_names) {
    key.push_back(cell(cells, name));
  }
  return id_of(key, cell(cells, "uplink_mbit"), cell(cells, "mode"), cell(cells, "split"));
}

Row CsvColumns::row(const Cells& cells) const {
  Row row{.status = parse_status(cell(cells, "status")),
          .reason = cell(cells, "reason"),
          .verdict = cell(cells, "verdict"),
          .detail = cell(cells, "detail"),
          .model = cell(cells, "model")};
  for (const NumericColumn& figure : figures()) {
    const std::string text = cell(cells, figure.name);
    row.*figure.member = parse_number(text);
    if (!(row.*figure.member) && !text.empty()) {
      throw InputError(fmt::format("{} is '{}', not a number", figure.name, text));
    }
  }
  if (row.status == Status::ok && !row.median_us) {
    throw InputError("the status is ok, but median_us is empty");
  }
  return row;
}

std::string CsvColumns::adopt(const std::string& lines, const CsvColumns& source) const {
  if (names_ == source.names_) {
    return lines;
  }
  std::string adopted;
  for (std::size_t start = 0; start < lines.size();) {
    const std::size_t end = lines.find('\n', start) + 1;
    const Cells given = split_cells(std::string_view{lines}.substr(start, end - start));
    Cells cells;
    for (const std::string& name : names_) {
      cells.push_back(quoted_cell(source.cell(given, name)));
    }
    adopted += join(cells, ",") + '\n';
    start = end;
  }
  return adopted;
}

}  // namespace collbench

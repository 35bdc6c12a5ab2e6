#include "harness/results/csv_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "harness/results/csv.hpp"
#include "harness/results/output_file.hpp"

namespace collbench {
namespace {

// A line has some hundred bytes, and --speeds adds a few for each rank.
constexpr std::size_t longest_csv_line = 16 * MiB;

}  // namespace

CsvReader::CsvReader(std::string path, const std::string& own_header)
    : path_{std::move(path)}, header_{own_header}, columns_{own_header} {
  if (!has_content(path_)) {
    return;
  }
  file_.open(path_, std::ios::binary);
  if (!file_) {
    throw InputError(fmt::format("cannot read {}", path_));
  }
  if (read_line()) {
    header_ = line_;
    columns_ = CsvColumns{header_};
    check_header();
  } else if (!own_header.starts_with(line_)) {
    refuse("it is not the header of a result file, followed by a line feed");
  }
}

void CsvReader::check_header() const {
  for (const std::string& name : split_cells(fmt::format("{},launch_id", key_header))) {
    if (std::ranges::count(columns_.names(), name) != 1) {
      refuse(
          fmt::format("it needs one column '{}'. Is this another kind of file, or was it saved "
                      "with other separators than commas, or not as UTF-8?",
                      name));
    }
  }
}

bool CsvReader::read_line() {
  line_.clear();
  ++line_number_;
  for (std::istreambuf_iterator<char> letter{file_}, end; letter != end;) {
    line_ += *letter++;
    if (line_.back() == '\n') {
      return true;
    }
    if (line_.size() > longest_csv_line) {
      refuse("it is over the limit of " + format_bytes(longest_csv_line));
    }
  }
  ends_torn_ = ends_torn_ || !line_.empty();
  return false;
}

bool CsvReader::next() {
  while (read_line()) {
    cells_ = split_cells(line_);
    if (std::ranges::all_of(cells_, [](const std::string& cell) { return trim(cell).empty(); })) {
      continue;
    }
    if (cells_.size() != columns_.names().size()) {
      refuse(fmt::format("it has {} cells, and the header {}", cells_.size(),
                         columns_.names().size()));
    }
    return true;
  }
  return false;
}

std::pair<std::string, std::string> CsvReader::row_id() const {
  return {columns_.case_id(cells_), columns_.cell(cells_, "launch_id")};
}

Row CsvReader::row() const {
  try {
    return columns_.row(cells_);
  } catch (const InputError& error) {
    refuse(error.what());
  }
}

void CsvReader::refuse(const std::string& why) const {
  throw InputError(fmt::format("cannot resume {}, line {}: {}", path_, line_number_, why));
}

}  // namespace collbench

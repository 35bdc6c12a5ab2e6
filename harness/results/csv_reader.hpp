#pragma once

#include <fstream>
#include <string>
#include <utility>

#include "harness/results/csv_columns.hpp"

namespace collbench {

// The whole lines of a result or samples file that is to be resumed, one at a time.
// A missing or empty file has none. Faults are InputErrors that name the line.
class CsvReader {
 public:
  // `own_header` is the one that this release writes.
  CsvReader(std::string path, const std::string& own_header);

  // Goes to the next line that is not blank.
  bool next();
  // Once next() is false: whether something without a line end followed.
  bool ends_torn() const { return ends_torn_; }

  // As they are in the file.
  const std::string& header() const { return header_; }
  const std::string& line() const { return line_; }

  // The line's case_id and launch_id.
  std::pair<std::string, std::string> row_id() const;
  Row row() const;
  [[noreturn]] void refuse(const std::string& why) const;

 private:
  bool read_line();
  void check_header() const;

  std::string path_;
  std::ifstream file_;
  std::string header_;
  CsvColumns columns_;
  std::string line_;
  Cells cells_;
  long line_number_ = 0;
  bool ends_torn_ = false;
};

}  // namespace collbench

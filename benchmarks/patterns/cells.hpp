#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "benchmarks/patterns/input_file.hpp"

namespace collbench {

using Cells = std::vector<std::string_view>;

// How one file writes its cells.
class Dialect {
 public:
  // Takes the separator that most of the lines have or, without one, runs of blanks.
  explicit Dialect(const std::vector<Line>& lines);
  Dialect() = default;

  // Without quotes, brackets, and empty cells at either end.
  Cells split(std::string_view line) const;
  // Where commas do not separate cells, they may stand for the decimal point.
  std::optional<double> number(std::string_view cell) const;
  // "1,234" or "1.234" where the mark may as well group thousands.
  bool is_ambiguous(std::string_view cell) const;

 private:
  char separator_ = ' ';
};

}  // namespace collbench

#pragma once

#include <vector>

#include "benchmarks/patterns/cells.hpp"
#include "benchmarks/patterns/input_file.hpp"

namespace collbench {

// The numbers of a file as people save it, found among comments, titles, a header and an index
// column. Whatever cannot be read one way only is refused. The file must outlive the table.
class NumberTable {
 public:
  // A square table's shape tells whether a first row or column of 0, 1, 2, ... is data.
  enum class Shape { square, any };

  NumberTable(const InputFile& file, Shape shape);

  std::int64_t rows() const { return std::ssize(lines_); }
  std::int64_t columns() const { return width_ - (has_index_ ? 1 : 0); }
  std::int64_t line_of(std::int64_t row) const { return lines_[row].number; }
  // None is negative. Throws InputError.
  std::vector<double> values(std::int64_t row) const;

 private:
  Cells cells(std::int64_t row) const { return dialect_.split(lines_[row].text); }

  bool is_heading(const Cells& line) const;
  void drop_headings(Shape shape);
  void check_rows() const;
  void find_numbered_labels(Shape shape);
  void refuse_text_beside_numbers() const;
  [[noreturn]] void refuse_for_lack_of_rows() const;

  const InputFile& file_;
  std::vector<Line> lines_;
  Dialect dialect_;
  std::int64_t width_ = 0;
  bool has_index_ = false;
};

}  // namespace collbench

#include "benchmarks/patterns/number_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

namespace collbench {
namespace {

constexpr std::size_t max_lines = 1'000'000;
constexpr std::size_t longest_line = 4 * MiB;
constexpr std::size_t quoted_length = 40;

// 0, 1, 2, ... or 1, 2, 3, ..., as labels are.
bool counts_up(std::span<const std::string_view> cells) {
  const std::size_t first = !cells.empty() && cells.front() == "1" ? 1 : 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(first + i)) {
      return false;
    }
  }
  return !cells.empty();
}

// "1 000" and "4K" are bad numbers, not words.
bool is_text(std::string_view cell) {
  return !cell.empty() && cell.find_first_of("0123456789+-.") != 0;
}

bool has_digit(std::string_view cell) {
  return cell.find_first_of("0123456789") != std::string_view::npos;
}

// Labels such as rank0, rank2, rank1, which sorting names as text produces.
bool is_shuffled(std::span<const std::string_view> labels) {
  Cells numbers;
  for (const std::string_view label : labels) {
    if (has_digit(label)) {
      numbers.push_back(label.substr(label.find_last_not_of("0123456789") + 1));
    }
  }
  const bool in_order = counts_up(numbers);
  std::ranges::sort(numbers, {}, [](auto number) { return std::pair{number.size(), number}; });
  return !in_order && counts_up(numbers);
}

// Host names that stand in one order above the columns and in another beside the rows.
bool has_other_order(const Cells& header, Cells labels) {
  if (header.size() < labels.size()) {
    return false;
  }
  Cells names{header.end() - std::ssize(labels), header.end()};
  const bool is_same = names == labels;
  std::ranges::sort(names);
  std::ranges::sort(labels);
  return !is_same && names == labels;
}

// The header of a list of messages: "src,dst,bytes", or "time,from_rank,to_rank,size".
bool names_two_ends(const Cells& header) {
  constexpr std::pair<std::string_view, std::string_view> ends[] = {
      {"SRC", "DST"}, {"SRC", "DEST"}, {"SOURCE", "DEST"}, {"SOURCE", "TARGET"},
      {"FROM", "TO"}, {"SEND", "REC"}, {"ROW", "COL"}};
  for (std::size_t i = 1; i < header.size(); ++i) {
    for (const auto& [from, to] : ends) {
      if (upper_case(header[i - 1]).starts_with(from) && upper_case(header[i]).starts_with(to)) {
        return true;
      }
    }
  }
  return false;
}

// A spreadsheet's "#N/A" or "#DIV/0!" is a bad cell, not a comment.
bool is_comment(std::string_view line) {
  const std::string_view word = line.substr(0, line.find_first_of(",;| \t"));
  const bool is_error = word == "#N/A" || word.ends_with('!') || word == "#NAME?";
  return (line.starts_with('#') && !is_error) || line.starts_with('%') || line.starts_with("//");
}

std::vector<Line> lines_without_comments(const InputFile& file) {
  std::vector<Line> lines;
  file.each_line([&](Line line) {
    if (lines.size() == max_lines || line.text.size() > longest_line) {
      file.refuse(line.number, fmt::format("over the limit of {} lines of {} each", max_lines,
                                           format_bytes(longest_line)));
    }
    line.text = trim(line.text.substr(0, line.text.find(" #")));
    if (!is_comment(line.text) &&
        line.text.find_first_not_of(",;|:-=` \t\"[]\x1a") != std::string_view::npos) {
      lines.push_back(line);
    }
  });
  return lines;
}

}  // namespace

NumberTable::NumberTable(const InputFile& file, Shape shape)
    : file_{file}, lines_{lines_without_comments(file)} {
  // Titles say nothing about the rows, so lines that start or end with a number decide.
  std::vector<Line> numeric = lines_;
  std::erase_if(numeric, [](const Line& line) {
    const std::size_t last = line.text.find_last_not_of(",;|. \t\"]");
    return !has_digit(line.text.substr(0, 1)) && !has_digit(line.text.substr(last, 1));
  });
  if (numeric.empty()) {
    dialect_ = Dialect{lines_};
    refuse_for_lack_of_rows();
  }
  dialect_ = Dialect{numeric};
  std::map<std::int64_t, std::int64_t> lines_of_width;
  for (const Line& line : numeric) {
    ++lines_of_width[std::ssize(dialect_.split(line.text))];
  }
  width_ = std::ranges::max_element(lines_of_width, {}, [](const auto& entry) {
             return std::pair{entry.second, entry.first};
           })->first;
  drop_headings(shape);
  check_rows();
  find_numbered_labels(shape);
  if (shape == Shape::square && rows() != columns()) {
    // A column of notes also spoils the shape, and is the better thing to name.
    refuse_text_beside_numbers();
    file.refuse(lines_.back().number,
                fmt::format("the matrix has {} rows and {} columns; it needs one of each for "
                            "every rank",
                            rows(), columns()));
  }
}

void NumberTable::refuse_text_beside_numbers() const {
  for (std::int64_t row = 0; row < rows(); ++row) {
    const Cells line = cells(row);
    if (std::ranges::none_of(line, [&](auto cell) { return dialect_.number(cell).has_value(); })) {
      continue;
    }
    if (const auto text = std::find_if(line.begin() + 1, line.end(), is_text); text != line.end()) {
      file_.refuse(line_of(row),
                   fmt::format("'{}' in column {} is text, not a number; only the first column "
                               "may hold labels, so remove this one",
                               text->substr(0, quoted_length), text - line.begin() + 1));
    }
  }
}

void NumberTable::refuse_for_lack_of_rows() const {
  refuse_text_beside_numbers();
  file_.refuse(1, "there are no rows of numbers");
}

// A title or a row of names. A row of numbers with a typo in it is neither.
bool NumberTable::is_heading(const Cells& line) const {
  const auto words = std::ranges::count_if(line, is_text);
  if (words == 1 && line.size() > 1 && is_text(line.front()) && has_index_) {
    return false;
  }
  return words > 0 &&
         (std::ssize(line) != width_ ? is_text(line.front()) || 2 * words >= std::ssize(line)
                                     : 2 * words > width_);
}

void NumberTable::drop_headings(Shape shape) {
  const Cells last = cells(rows() - 1);
  has_index_ = std::ssize(last) == width_ && width_ > 1 && is_text(last.front());
  Cells header;
  std::int64_t first_row = 0;
  for (; first_row < rows() && is_heading(cells(first_row)); ++first_row) {
    header = cells(first_row);
    // With as many rows as columns, such a list would pass for a matrix.
    const bool names_columns = std::ssize(header) == width_ || std::ssize(header) == width_ - 1;
    if (shape == Shape::square && !has_index_ && names_columns && names_two_ends(header)) {
      file_.refuse(line_of(first_row),
                   "this is a list of messages; a matrix is needed, with a row for each sender "
                   "and a column for each receiver");
    }
  }
  if (first_row == rows()) {
    refuse_for_lack_of_rows();
  }
  // Numbered columns beside a corner that is empty or named, as pandas writes them.
  const Cells first = cells(first_row);
  const bool empty_corner = std::ssize(first) == width_ - 1 && counts_up(first);
  const bool named_corner = std::ssize(header) != width_ && std::ssize(first) == width_ &&
                            is_text(first.front()) && !has_digit(first.front()) &&
                            counts_up(std::span{first}.subspan(1));
  if ((empty_corner || named_corner) && first_row + 1 < rows()) {
    header = first;
    ++first_row;
  }
  lines_.erase(lines_.begin(), lines_.begin() + first_row);

  const bool header_has_corner =
      std::ssize(header) == width_ - 1 || (std::ssize(header) == width_ && width_ > 1 &&
                                           !has_digit(header.front()) && has_digit(header.back()));
  Cells labels;
  for (std::int64_t row = 0; row < rows(); ++row) {
    const Cells line = cells(row);
    labels.push_back(line.empty() ? "" : line.front());
  }
  if ((std::ssize(header) >= width_ - 1 && is_shuffled(header)) ||
      (has_index_ && (is_shuffled(labels) || has_other_order(header, labels)))) {
    file_.refuse(line_of(0), "the labels are out of order; sort rows and columns by rank");
  }
  has_index_ = (has_index_ && std::ranges::all_of(labels, is_text)) ||
               (header_has_corner && counts_up(labels));
}

void NumberTable::check_rows() const {
  for (std::int64_t row = 0; row < rows(); ++row) {
    const Cells line = cells(row);
    if (std::ssize(line) != width_ || line.empty()) {
      file_.refuse(
          line_of(row),
          fmt::format("this row has {} cells, but others have {}{}", line.size(), width_,
                      std::ssize(line) < width_ ? "; write 0 in a cell that is empty" : ""));
    }
    if (const std::string label = upper_case(line.front()); label == "TOTAL" || label == "SUM") {
      file_.refuse(line_of(row), "this is a row of totals; remove it, and any column of them");
    }
  }
}

void NumberTable::find_numbered_labels(Shape shape) {
  const bool row_counts = !has_index_ && rows() > 1 && counts_up(cells(0));
  Cells labels;
  for (std::int64_t row = 0; row < rows(); ++row) {
    labels.push_back(cells(row).front());
  }
  const bool column_counts = !has_index_ && counts_up(labels);
  if (shape == Shape::square) {
    if (row_counts && rows() == width_ + 1) {
      lines_.erase(lines_.begin());
    } else if (column_counts && rows() + 1 == width_) {
      has_index_ = true;
    }
  } else if (row_counts || (column_counts && rows() > 1)) {
    file_.refuse(line_of(0),
                 fmt::format("the first {} counts upwards and may be labels or data; remove it, "
                             "or write its first value with '.0' if it is data",
                             row_counts ? "row" : "column"));
  }
}

std::vector<double> NumberTable::values(std::int64_t row) const {
  const Cells line = cells(row);
  std::vector<double> values;
  for (std::size_t column = has_index_ ? 1 : 0; column < line.size(); ++column) {
    const auto refuse = [&](std::string_view cause) {
      file_.refuse(line_of(row),
                   fmt::format("'{}' in column {} {}", line[column].substr(0, quoted_length),
                               column + 1, cause));
    };
    const auto value = dialect_.number(line[column]);
    if (!value) {
      refuse("is not a plain number such as 0, 4096 or 1e6");
    } else if (*value < 0) {
      refuse("is negative");
    } else if (dialect_.is_ambiguous(line[column])) {
      refuse(
          "may have a decimal mark or a thousands separator; save it without grouping, and "
          "not with three decimals");
    }
    values.push_back(*value);
  }
  return values;
}

}  // namespace collbench

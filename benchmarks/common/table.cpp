#include "benchmarks/common/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/base/text.hpp"

namespace collbench {

std::string Table::text() const {
  std::vector<std::size_t> widths(lines_[0].size());
  for (std::size_t line = 1; line < lines_.size(); ++line) {
    for (std::size_t column = 0; column < lines_[line].size(); ++column) {
      widths[column] = std::max(widths[column], lines_[line][column].size());
    }
  }
  std::string text;
  for (const std::vector<std::string>& cells : lines_) {
    std::string line;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (widths[column] > 0) {
        line += fmt::format("{:{}}  ", cells[column],
                            std::max(widths[column], lines_[0][column].size()));
      }
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string first_few(std::vector<std::string> names, std::string_view separator) {
  constexpr std::size_t max_names = 16;
  if (names.size() > max_names) {
    names.resize(max_names);
    names.emplace_back("...");
  }
  return join(names, separator);
}

std::string first_few(const std::vector<int>& numbers) {
  std::vector<std::string> names;
  names.reserve(numbers.size());
  for (const int number : numbers) {
    names.push_back(std::to_string(number));
  }
  return first_few(names, ",");
}

}  // namespace collbench

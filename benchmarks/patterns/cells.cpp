#include "benchmarks/patterns/cells.hpp"

#include <algorithm>
#include <string>

namespace collbench {
namespace {

// NumPy prints rows in brackets, and a spreadsheet marks a cell as text with an apostrophe.
std::string_view unwrapped(std::string_view cell) {
  constexpr std::string_view wrapping = " \t\"'[]";
  cell.remove_prefix(std::min(cell.find_first_not_of(wrapping), cell.size()));
  return cell.substr(0, cell.find_last_not_of(wrapping) + 1);
}

}  // namespace

Dialect::Dialect(const std::vector<Line>& lines) {
  for (const char separator : {';', '\t', '|', ','}) {
    const std::int64_t count = std::ranges::count_if(lines, [&](const Line& line) {
      const std::size_t first = line.text.find(separator);
      // A tab after a comma only lines the columns up.
      return first != std::string_view::npos && (first == 0 || line.text[first - 1] != ',');
    });
    if (2 * count > std::ssize(lines)) {
      separator_ = separator;
      return;
    }
  }
}

Cells Dialect::split(std::string_view line) const {
  const bool by_blanks = separator_ == ' ';
  Cells cells;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') {
      quoted = !quoted;
    }
    if (i == line.size() ||
        (!quoted && (line[i] == separator_ || (by_blanks && line[i] == '\t')))) {
      const std::string_view cell = unwrapped(line.substr(start, i - start));
      if (!cell.empty() || (!by_blanks && !cells.empty())) {
        cells.push_back(cell);
      }
      start = i + 1;
    }
  }
  while (!cells.empty() && cells.back().empty()) {
    cells.pop_back();
  }
  return cells;
}

std::optional<double> Dialect::number(std::string_view cell) const {
  cell.remove_prefix(cell.starts_with('+') ? 1 : 0);
  if (const auto plain = parse_number(cell); plain || separator_ == ' ') {
    return plain;
  }
  std::string with_point{cell};
  std::ranges::replace(with_point, ',', '.');
  return parse_number(with_point);
}

bool Dialect::is_ambiguous(std::string_view cell) const {
  const std::size_t mark = cell.find_first_of(separator_ == ';' || separator_ == '\t' ? ",." : ",");
  return mark >= 1 && mark <= 3 && cell.size() == mark + 4 && cell.front() != '0' &&
         cell.find_first_not_of("0123456789", mark + 1) == std::string_view::npos;
}

}  // namespace collbench

#include "benchmarks/cli/config_lines.hpp"

#include <fmt/core.h>

#include <set>

#include "collectives/base/text.hpp"

namespace collbench {

void ConfigLines::add(const std::string& path, int line, const std::string& flag,
                      std::size_t values) {
  path_ = path;
  lines_[flag].resize(values, line);
}

std::string ConfigLines::place_of(const std::vector<std::string>& flags,
                                  std::optional<std::size_t> index) const {
  std::set<int> lines;
  for (const std::string& flag : flags) {
    const auto found = lines_.find(flag);
    for (std::size_t i = 0; found != lines_.end() && i < found->second.size(); ++i) {
      if (index.value_or(i) == i) {
        lines.insert(found->second[i]);
      }
    }
  }
  std::vector<std::string> numbers;
  numbers.reserve(lines.size());
  for (const int line : lines) {
    numbers.push_back(fmt::format("line {}", line));
  }
  return lines.empty() ? "" : fmt::format("{}, {}: ", path_, join(numbers, " or "));
}

}  // namespace collbench

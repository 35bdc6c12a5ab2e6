#pragma once

#include <string>
#include <vector>

namespace collbench {

// Text in aligned columns. A column with nothing under its heading is left out.
class Table {
 public:
  explicit Table(std::vector<std::string> headings) : lines_{std::move(headings)} {}

  void add(std::vector<std::string> cells) { lines_.push_back(std::move(cells)); }
  std::string text() const;

 private:
  std::vector<std::vector<std::string>> lines_;
};

// For a cell or a sentence: a long list ends in dots.
std::string first_few(std::vector<std::string> names, std::string_view separator);
std::string first_few(const std::vector<int>& numbers);

}  // namespace collbench

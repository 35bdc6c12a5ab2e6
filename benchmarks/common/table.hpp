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

}  // namespace collbench

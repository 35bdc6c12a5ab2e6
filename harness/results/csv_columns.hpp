#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/results/row.hpp"

namespace collbench {

using Cells = std::vector<std::string>;

// One line's cells, without their quotes and the line's end.
Cells split_cells(std::string_view line);

// Stands for all of a case's key columns.
std::string case_id(const CaseKey& key);

// The header of a result or samples file, whose columns an earlier release may have chosen.
class CsvColumns {
 public:
  explicit CsvColumns(std::string_view header);

  const Cells& names() const { return names_; }
  // Empty if there is no such column.
  std::string cell(const Cells& cells, std::string_view name) const;
  std::string case_id(const Cells& cells) const;
  // Of a result line: all but the key.
  Row row(const Cells& cells) const;

  // Whole lines that were written for the columns `source`, in these columns.
  std::string adopt(const std::string& lines, const CsvColumns& source) const;

 private:
  Cells names_;
};

}  // namespace collbench

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "benchmarks/patterns/number_table.hpp"
#include "benchmarks/patterns/traffic_files.hpp"

namespace collbench {

Traffic read_byte_matrix(const InputFile& file, int ranks) {
  const NumberTable table{file, NumberTable::Shape::square};
  const std::int64_t count = table.rows();
  if (count < ranks) {
    file.refuse(table.line_of(count - 1),
                fmt::format("the matrix has {} rows, fewer than the {} ranks", count, ranks));
  }
  std::vector<Transfer> cells;
  // One folded row at a time, so that memory follows the result and not the file.
  std::vector<Bytes> sums(ranks);
  double total = 0;
  for (std::int64_t row = 0; row < count; ++row) {
    const std::vector<double> sizes = table.values(row);
    for (std::int64_t column = 0; column < count; ++column) {
      const double size = sizes[column];
      if (size != std::floor(size)) {
        file.refuse(table.line_of(row), fmt::format("{} is not a whole number of bytes", size));
      }
      total += size;
      if (total > static_cast<double>(max_traffic)) {
        file.refuse(table.line_of(row), fmt::format("the cells add up to over the limit of {}",
                                                    format_bytes(max_traffic)));
      }
      sums[folded(column, count, ranks)] += static_cast<Bytes>(size);
    }
    const Rank from = folded(row, count, ranks);
    for (Rank to = 0; folded(row + 1, count, ranks) != from && to < ranks; ++to) {
      if (sums[to] > 0) {
        cells.push_back({from, to, std::exchange(sums[to], 0)});
      }
    }
  }
  return {ranks, std::move(cells)};
}

}  // namespace collbench

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/patterns/cells.hpp"
#include "benchmarks/patterns/traffic_files.hpp"

namespace collbench {
namespace {

constexpr std::string_view banner = "%%MATRIXMARKET";
constexpr std::int64_t largest_order = 2'000'000'000;
constexpr Bytes vector_entry = sizeof(double);

class HaloReader {
 public:
  HaloReader(const InputFile& file, int ranks) : file_{file}, ranks_{ranks} {}

  void read(const Line& line) {
    const bool is_first = line_ == 0;
    line_ = line.number;
    if (is_first) {
      read_banner(upper_case(line.text));
    } else if (line.text.starts_with('%') || line.text.starts_with('#')) {
      return;
    } else if (rows_ == 0) {
      read_sizes(Dialect{}.split(line.text));
    } else {
      read_entry(Dialect{}.split(line.text));
    }
  }

  Traffic finish() {
    if (rows_ == 0) {
      file_.refuse(line_ + 1, "the line 'ROWS COLUMNS ENTRIES' is missing");
    }
    if (entries_ != promised_) {
      file_.refuse(line_, fmt::format("there are {} entries, but the size line promises {}",
                                      entries_, promised_));
    }
    std::ranges::sort(needs_);
    needs_.erase(std::unique(needs_.begin(), needs_.end()), needs_.end());
    std::vector<Transfer> cells;
    for (const auto& [to, column] : needs_) {
      const Rank from = folded(column, columns_, ranks_);
      if (cells.empty() || cells.back().from != from || cells.back().to != to) {
        cells.push_back({from, to, 0});
      }
      cells.back().size += vector_entry;
    }
    return {ranks_, std::move(cells)};
  }

 private:
  void read_banner(const std::string& text) {
    const Cells words = Dialect{}.split(text);
    if (words.size() != 5 || words[0] != banner || words[2] != "COORDINATE") {
      file_.refuse(line_, "expected '%%MatrixMarket matrix coordinate FIELD SYMMETRY'");
    }
    mirrored_ = words[4] == "SYMMETRIC" || words[4] == "SKEW-SYMMETRIC" || words[4] == "HERMITIAN";
    if (!mirrored_ && words[4] != "GENERAL") {
      file_.refuse(line_, "the symmetry must be general, symmetric, skew-symmetric or hermitian");
    }
  }

  void read_sizes(const Cells& cells) {
    if (cells.size() != 3) {
      file_.refuse(line_, "expected 'ROWS COLUMNS ENTRIES'");
    }
    rows_ = file_.whole_number(line_, cells[0], "the number of rows", 1, largest_order);
    columns_ = file_.whole_number(line_, cells[1], "the number of columns", 1, largest_order);
    promised_ = file_.whole_number(line_, cells[2], "the number of entries", 0, largest_order);
    if (rows_ < ranks_) {
      file_.refuse(line_,
                   fmt::format("the matrix has {} rows, fewer than the {} ranks", rows_, ranks_));
    }
    if (mirrored_ && rows_ != columns_) {
      file_.refuse(line_, "a symmetric matrix must be square");
    }
  }

  // The value is not read: a stored zero is multiplied like any other entry.
  void read_entry(const Cells& cells) {
    if (cells.size() < 2) {
      file_.refuse(line_, "expected 'ROW COLUMN' and perhaps a value");
    }
    const std::int64_t row = file_.whole_number(line_, cells[0], "the row", 1, rows_) - 1;
    const std::int64_t column = file_.whole_number(line_, cells[1], "the column", 1, columns_) - 1;
    ++entries_;
    need(row, column);
    if (mirrored_) {
      need(column, row);
    }
  }

  void need(std::int64_t row, std::int64_t column) {
    const Rank rank = folded(row, rows_, ranks_);
    if (rank != folded(column, columns_, ranks_)) {
      needs_.emplace_back(rank, static_cast<std::int32_t>(column));
    }
  }

  const InputFile& file_;
  int ranks_;
  std::int64_t line_ = 0;
  bool mirrored_ = false;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  std::int64_t promised_ = 0;
  std::int64_t entries_ = 0;
  // A rank, and an entry of the vector that it needs from another.
  std::vector<std::pair<Rank, std::int32_t>> needs_;
};

}  // namespace

bool is_matrix_market(const InputFile& file) {
  return upper_case(trim(file.text()).substr(0, banner.size())) == banner ||
         upper_case(file.name()).ends_with(".MTX");
}

Traffic read_halo_exchange(const InputFile& file, int ranks) {
  HaloReader reader{file, ranks};
  file.each_line([&](const Line& line) { reader.read(line); });
  return reader.finish();
}

}  // namespace collbench

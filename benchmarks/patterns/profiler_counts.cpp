// The compact count files of collective_profiler. Each block stands for the calls that had the
// same counts, and each of its rows for the ranks that did.
#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <map>

#include "benchmarks/patterns/cells.hpp"
#include "benchmarks/patterns/traffic_files.hpp"

namespace collbench {
namespace {

constexpr std::string_view row_start = "Rank(s)";
// A short row may stand for all cells, so the file's size does not bound the work.
constexpr int max_ranks = 16'384;

struct CountRow {
  // The first and last rank of each range.
  std::vector<std::pair<Rank, Rank>> owners;
  // One for each peer, or one for all, as alltoall has.
  std::vector<std::int32_t> counts;
};

struct CountBlock {
  std::int64_t line = 0;
  int ranks = 0;
  Bytes element_size = -1;
  std::int64_t calls = 1;
  std::vector<CountRow> rows;
  double bytes_per_call = 0;

  double weight() const { return bytes_per_call * static_cast<double>(calls); }
};

class CountsReader {
 public:
  CountsReader(const InputFile& file, int ranks) : file_{file}, ranks_{ranks} {}

  void read(const Line& line) {
    line_ = line.number;
    const std::size_t colon = std::min(line.text.find(':'), line.text.size());
    const std::string_view name = line.text.substr(0, colon);
    const std::string_view value = trim(line.text.substr(std::min(colon + 1, line.text.size())));
    if (name.starts_with(row_start)) {
      read_row(name.substr(row_start.size()), value);
    } else if (name == "END DATA") {
      end_block();
    } else if (!block_.rows.empty() && !name.starts_with('#')) {
      file_.refuse(line_, "expected 'Rank(s) LIST: COUNTS' or 'END DATA'");
    } else if (name == "Number of ranks") {
      block_.line = line_;
      block_.ranks = whole_number(value, "the number of ranks", 1, max_ranks);
      has_row_.assign(block_.ranks, false);
    } else if (name == "Datatype size") {
      block_.element_size = whole_number(value, "the datatype size", 0, INT_MAX);
    } else if (name == "Count") {
      block_.calls = whole_number(value.substr(0, value.find(' ')), "the call count", 0, INT_MAX);
    }
  }

  const CountBlock& heaviest_block() const {
    if (block_.ranks > 0) {
      file_.refuse(line_, "the file is cut off: 'END DATA' is missing");
    }
    if (heaviest_.ranks == 0) {
      file_.refuse(line_, fmt::format("the counts are of {} ranks at most, fewer than the {} ranks",
                                      max_ranks_seen_, ranks_));
    }
    return heaviest_;
  }
  std::int64_t blocks() const { return blocks_; }

 private:
  void read_row(std::string_view owners, std::string_view counts) {
    if (block_.ranks == 0 || block_.element_size < 0) {
      file_.refuse(line_, "'Number of ranks: N' and 'Datatype size: N' must precede the counts");
    }
    CountRow& row = block_.rows.emplace_back();
    double elements = 0;
    for (const std::string_view cell : Dialect{}.split(counts)) {
      elements += row.counts.emplace_back(whole_number(cell, "a count", 0, INT_MAX));
    }
    if (row.counts.size() == 1) {
      elements *= block_.ranks;
    } else if (std::ssize(row.counts) != block_.ranks) {
      file_.refuse(line_, fmt::format("this row has {} counts, but there are {} ranks",
                                      row.counts.size(), block_.ranks));
    }
    for (const std::string& range : split(owners, ',')) {
      const std::size_t dash = range.find('-');
      const Rank first = whole_number(range.substr(0, dash), "a rank", 0, block_.ranks - 1);
      const Rank last = whole_number(range.substr(dash + 1), "a rank", first, block_.ranks - 1);
      row.owners.emplace_back(first, last);
      for (Rank rank = first; rank <= last; ++rank) {
        if (has_row_[rank]) {
          file_.refuse(line_, fmt::format("rank {} has a row already", rank));
        }
        has_row_[rank] = true;
        block_.bytes_per_call += elements * static_cast<double>(block_.element_size);
      }
    }
    if (block_.bytes_per_call > static_cast<double>(max_traffic)) {
      file_.refuse(line_, "the cells add up to over the limit of " + format_bytes(max_traffic));
    }
  }

  void end_block() {
    const auto lacking = std::find(has_row_.begin(), has_row_.end(), false);
    if (block_.rows.empty() || lacking != has_row_.end()) {
      file_.refuse(line_, fmt::format("rank {} has no row",
                                      block_.rows.empty() ? 0 : lacking - has_row_.begin()));
    }
    ++blocks_;
    max_ranks_seen_ = std::max(max_ranks_seen_, block_.ranks);
    if (block_.ranks >= ranks_ && (heaviest_.ranks == 0 || block_.weight() > heaviest_.weight())) {
      heaviest_ = std::move(block_);
    }
    block_ = {};
  }

  int whole_number(std::string_view text, std::string_view what, int least, int most) const {
    return static_cast<int>(file_.whole_number(line_, text, what, least, most));
  }

  const InputFile& file_;
  int ranks_;
  std::int64_t line_ = 0;
  CountBlock block_;
  std::vector<bool> has_row_;
  CountBlock heaviest_;
  std::int64_t blocks_ = 0;
  int max_ranks_seen_ = 0;
};

Traffic folded_traffic(const CountBlock& block, int ranks, bool owners_receive) {
  std::vector<Transfer> cells;
  for (const CountRow& row : block.rows) {
    std::map<Rank, Bytes> by_peer;
    for (Rank peer = 0; peer < block.ranks; ++peer) {
      if (const Bytes size = row.counts[peer % row.counts.size()] * block.element_size; size > 0) {
        by_peer[folded(peer, block.ranks, ranks)] += size;
      }
    }
    std::map<Rank, int> folded_owners;
    for (const auto& [first, last] : row.owners) {
      for (Rank owner = first; owner <= last; ++owner) {
        ++folded_owners[folded(owner, block.ranks, ranks)];
      }
    }
    for (const auto& [owner, times] : folded_owners) {
      for (const auto& [peer, size] : by_peer) {
        cells.push_back(owners_receive ? Transfer{peer, owner, times * size}
                                       : Transfer{owner, peer, times * size});
      }
    }
  }
  return {ranks, std::move(cells)};
}

}  // namespace

bool is_profiler_counts(const InputFile& file) {
  return file.text().find("BEGINNING DATA") != std::string_view::npos &&
         file.text().find(row_start) != std::string_view::npos;
}

Traffic read_profiler_counts(const InputFile& file, int ranks) {
  CountsReader reader{file, ranks};
  file.each_line([&](const Line& line) { reader.read(line); });
  const CountBlock& block = reader.heaviest_block();
  if (reader.blocks() > 1) {
    fmt::print(stderr,
               "warning: {} has {} blocks of counts; the one at line {} is used, since it moved "
               "the most bytes. To use another, copy it into a file of its own\n",
               file.name(), reader.blocks(), block.line);
  }
  // Only the name tells the profiler's two files apart.
  return folded_traffic(block, ranks, file.name().starts_with("recv-counters"));
}

}  // namespace collbench

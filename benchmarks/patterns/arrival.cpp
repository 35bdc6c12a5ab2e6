#include "benchmarks/patterns/arrival.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/patterns/number_table.hpp"
#include "benchmarks/patterns/settings.hpp"
#include "collectives/base/random.hpp"

namespace collbench {
namespace {

using namespace std::chrono_literals;
using Rows = std::vector<std::vector<Time>>;

constexpr Time usual_delay = 1ms;
constexpr Time longest_delay = 60s;
constexpr int random_rows = 64;

Rows generate_rows(PatternSettings& settings, int ranks, std::uint64_t seed) {
  Rows rows(settings.name() == "random" ? random_rows : 1, std::vector<Time>(ranks));
  if (settings.name() == "late") {
    const Rank rank = settings.whole_number("rank", ranks - 1, 0, ranks - 1);
    rows[0][rank] = settings.duration("delay", usual_delay, longest_delay);
  } else if (settings.name() == "staircase") {
    const Time last = settings.duration("delay", usual_delay, longest_delay);
    for (Rank rank = 1; rank < ranks; ++rank) {
      rows[0][rank] = last * rank / (ranks - 1);
    }
  } else if (settings.name() == "random") {
    const Time most = settings.duration("delay", usual_delay, longest_delay);
    Random random{seed};
    for (std::vector<Time>& row : rows) {
      std::ranges::generate(row, [&] { return Time{random.below(most.count() + 1)}; });
    }
  }
  return rows;
}

// A rank that stands for several columns is as late as the latest of them.
Rows read_rows(const InputFile& file, int ranks) {
  const NumberTable table{file, NumberTable::Shape::any};
  if (table.columns() < ranks) {
    file.refuse(table.line_of(0),
                fmt::format("there are {} columns, fewer than the {} ranks; a row is one call, "
                            "with a delay in microseconds for each rank",
                            table.columns(), ranks));
  }
  Rows rows;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    const std::vector<double> microseconds = table.values(row);
    std::vector<Time>& delays = rows.emplace_back(ranks);
    for (std::int64_t column = 0; column < table.columns(); ++column) {
      if (microseconds[column] > to_us(longest_delay)) {
        file.refuse(table.line_of(row),
                    fmt::format("a delay of {} microseconds is over the limit of {}",
                                microseconds[column], format_time(longest_delay)));
      }
      Time& delay = delays[folded(column, table.columns(), ranks)];
      delay = std::max(delay, from_us(microseconds[column]));
    }
  }
  return rows;
}

}  // namespace

Arrival make_arrival(const std::string& name_or_file, int ranks, std::uint64_t seed) {
  Arrival arrival;
  if (names_a_file("arrival", name_or_file, {"together", "late", "random", "staircase"})) {
    const InputFile file{name_or_file, "arrival file"};
    arrival = {file.name(), read_rows(file, ranks)};
  } else {
    PatternSettings settings{name_or_file};
    arrival.rows = generate_rows(settings, ranks, seed);
    arrival.name = settings.finish();
  }
  for (std::vector<Time>& row : arrival.rows) {
    const Time first = std::ranges::min(row);
    for (Time& delay : row) {
      delay -= first;
    }
  }
  return arrival;
}

}  // namespace collbench

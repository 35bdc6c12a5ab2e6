// A trace's alltoallv matrices and arrival times, as files for --pattern and --arrival.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

#include "collectives/base/errors.hpp"
#include "collectives/schedule/matrix_text.hpp"
#include "collectives/trace/trace.hpp"

namespace collbench::trace {
namespace {

// These keep a file within what --pattern and --arrival read, and the folder small.
constexpr std::size_t max_files_of_a_kind = 32;
constexpr int max_ranks_in_a_matrix = 4096;
constexpr std::size_t max_arrival_rows = 10'000;
constexpr std::size_t max_arrival_cells = 10'000'000;
constexpr Time longest_arrival = std::chrono::seconds{60};

// Calls that go into one file.
struct CallSet {
  std::vector<std::int32_t> calls;
  double weight = 0;
};

struct PatternFile {
  std::string name;
  std::string text;
};

template <class Key>
std::vector<CallSet> heaviest_first(const std::map<Key, CallSet>& sets) {
  std::vector<CallSet> list;
  for (const auto& [key, set] : sets) {
    list.push_back(set);
  }
  std::ranges::stable_sort(list, std::greater{}, &CallSet::weight);
  return list;
}

std::string describe_members(const Trace& trace, const CollectiveCall& call) {
  const std::vector<Rank>& members = trace.communicators[call.communicator];
  if (members == trace.communicators[0]) {
    return "all ranks";
  }
  std::string text = "world ranks";
  for (const Rank member : members) {
    text += fmt::format(" {}", member);
  }
  return text;
}

// Communicators with the same members in the same order get the same number, the world 0.
std::vector<int> group_numbers(const Trace& trace) {
  std::map<std::vector<Rank>, int> known;
  std::vector<int> numbers;
  for (const std::vector<Rank>& members : trace.communicators) {
    numbers.push_back(known.try_emplace(members, known.size()).first->second);
  }
  return numbers;
}

void add_matrices(const Trace& trace, std::vector<PatternFile>& files) {
  const std::vector<int> groups = group_numbers(trace);
  std::map<std::pair<int, std::vector<Bytes>>, CallSet> distinct;
  for (std::int32_t place = 0; place < std::ssize(trace.collectives); ++place) {
    const CollectiveCall& call = trace.collectives[place];
    if (!call.traffic || call.bytes == 0 || is_neighbourhood(call.operation.collective)) {
      continue;
    }
    if (call.traffic->ranks() > max_ranks_in_a_matrix) {
      throw InputError(
          fmt::format("an alltoallv has {} ranks, over the limit of {} for a matrix file",
                      call.traffic->ranks(), max_ranks_in_a_matrix));
    }
    std::vector<Bytes> cells;
    double total = 0;
    for (const auto& [from, to, size] : call.traffic->transfers()) {
      cells.insert(cells.end(), {from, to, size});
      total += static_cast<double>(size);
    }
    CallSet& set = distinct[{groups[call.communicator], std::move(cells)}];
    set.calls.push_back(place);
    set.weight += total;
  }
  const std::vector<CallSet> sets = heaviest_first(distinct);
  for (std::size_t i = 0; i < std::min(sets.size(), max_files_of_a_kind); ++i) {
    const CollectiveCall& call = trace.collectives[sets[i].calls.front()];
    files.push_back(
        {fmt::format("alltoallv-{}.csv", i + 1),
         fmt::format("# Bytes from row to column. Matrix {} of {} by volume; calls: {}; {}\n{}",
                     i + 1, sets.size(), sets[i].calls.size(), describe_members(trace, call),
                     format_matrix(*call.traffic))});
  }
}

std::string arrival_rows(const Trace& trace, std::span<const std::int32_t> calls) {
  const std::vector<Rank>& members = trace.communicators[trace.collectives[calls[0]].communicator];
  std::vector<std::vector<Time>> rows(calls.size(), std::vector<Time>(members.size()));
  for (std::size_t column = 0; column < members.size(); ++column) {
    for (const Event& event : trace.events[members[column]]) {
      if (event.kind != Kind::collective) {
        continue;
      }
      if (const auto call = std::ranges::lower_bound(calls, event.link);
          call != calls.end() && *call == event.link) {
        rows[call - calls.begin()][column] = event.entered;
      }
    }
  }
  std::string text;
  for (const std::vector<Time>& row : rows) {
    const Time first = std::ranges::min(row);
    for (const Time entered : row) {
      text += fmt::format("{:.2f},", to_us(std::min(entered - first, longest_arrival)));
    }
    text.back() = '\n';
  }
  return text;
}

void add_arrivals(const Trace& trace, std::vector<PatternFile>& files) {
  const std::vector<int> groups = group_numbers(trace);
  std::map<std::pair<int, Operation>, CallSet> kinds;
  for (std::int32_t place = 0; place < std::ssize(trace.collectives); ++place) {
    const CollectiveCall& call = trace.collectives[place];
    const std::size_t members = trace.communicators[call.communicator].size();
    if (members > 1 && !call.operation.makes_communicator) {
      CallSet& set = kinds[{groups[call.communicator], call.operation}];
      set.calls.push_back(place);
      set.weight += static_cast<double>(members);
    }
  }
  const std::vector<CallSet> sets = heaviest_first(kinds);
  for (std::size_t i = 0; i < std::min(sets.size(), max_files_of_a_kind); ++i) {
    const std::span<const std::int32_t> calls = sets[i].calls;
    const CollectiveCall& call = trace.collectives[calls.front()];
    const std::size_t rows =
        std::min({calls.size(), max_arrival_rows,
                  max_arrival_cells / trace.communicators[call.communicator].size()});
    const int group = groups[call.communicator];
    files.push_back(
        {fmt::format("arrival-{}{}.csv", word_of(call.operation),
                     group == 0 ? "" : fmt::format("-group{}", group)),
         fmt::format("# Microseconds after the first rank. File {} of {}; calls: {} of {}; {}\n{}",
                     i + 1, sets.size(), rows, calls.size(), describe_members(trace, call),
                     arrival_rows(trace, calls.first(rows)))});
  }
}

}  // namespace

std::vector<std::string> write_patterns(const Trace& trace, const std::string& folder) {
  std::vector<PatternFile> files;
  add_matrices(trace, files);
  add_arrivals(trace, files);

  std::error_code error;
  std::vector<std::string> paths;
  for (const PatternFile& file : files) {
    paths.push_back(std::filesystem::path{folder} / file.name);
    if (std::filesystem::exists(paths.back(), error)) {
      throw InputError(
          fmt::format("{} exists already; remove it or name another folder", paths.back()));
    }
  }
  if (std::filesystem::create_directories(folder, error); error) {
    throw InputError(fmt::format("cannot create the folder {}: {}", folder, error.message()));
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!(std::ofstream{paths[i]} << files[i].text << std::flush)) {
      throw OutputError(fmt::format("cannot write {}", paths[i]));
    }
  }
  return paths;
}

}  // namespace collbench::trace

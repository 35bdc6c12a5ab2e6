#include "benchmarks/tune_program/program_cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "benchmarks/tune_program/call_sequences.hpp"

namespace collbench {
namespace {

// Cells are taken until they hold this much of the time, but none with less of the whole run.
constexpr int covered_percent = 97;
constexpr int min_share_per_mille = 5;
// Other algorithms change when ranks leave a call, and so the calls after it. A rule that saves
// less of the run than this can lose more than that there.
constexpr int min_saving_per_mille = 10;

// A communicator's set, and its place in it.
struct SetPlace {
  int set = 0;
  std::size_t index = 0;
};

// A communicator plans for one share of the links, so it joins only the set of its longest cell.
std::map<int, SetPlace> form_sets(const std::vector<const ProfileCell*>& cells,
                                  const Profile& profile, std::vector<CommunicatorSet>& sets) {
  std::map<int, SetPlace> places;
  std::map<int, int> set_of_concurrent;
  std::vector<std::set<Rank>> taken;
  for (const ProfileCell* cell : cells) {
    if (places.contains(cell->communicator)) {
      continue;
    }
    const std::vector<Rank>& members = profile.members_of(*cell);
    int& set = set_of_concurrent.try_emplace(cell->concurrent_set, sets.size()).first->second;
    if (set == std::ssize(sets) ||
        std::ranges::any_of(members, [&](Rank rank) { return taken[set].contains(rank); })) {
      set = static_cast<int>(sets.size());
      sets.emplace_back();
      taken.emplace_back();
    }
    places[cell->communicator] = {set, sets[set].size()};
    sets[set].push_back(members);
    taken[set].insert(members.begin(), members.end());
  }
  return places;
}

std::int64_t calls_on(const Profile& profile, int communicator, auto counts) {
  std::int64_t calls = 0;
  for (const ProfileCell& cell : profile.cells) {
    calls += cell.communicator == communicator && counts(cell.collective) ? cell.calls : 0;
  }
  return calls;
}

// Calls with a root let ranks run ahead into the next, unless a call without one comes between.
bool is_separated(const ProfileCell& cell, const Profile& profile) {
  const auto is_rootless = [](Collective collective) { return !has_root(collective); };
  return has_root(cell.collective) && 2 * calls_on(profile, cell.communicator, is_rootless) >=
                                          calls_on(profile, cell.communicator, has_root);
}

double plans_per_sampled_plan(const ProfileCell& cell, const std::vector<CallSequence>& sequences,
                              std::size_t communicator) {
  std::set<std::pair<Rank, Bytes>> sampled;
  for (const CallSequence& sequence : sequences) {
    for (const Problem& problem : sequence.calls[communicator]) {
      sampled.emplace(problem.root, problem.bytes);
    }
  }
  const std::int64_t kinds =
      std::ssize(cell.sizes) * std::max<std::int64_t>(1, std::ssize(cell.roots));
  return std::max(
      1.0, static_cast<double>(std::min(cell.calls, kinds)) / static_cast<double>(sampled.size()));
}

void add_size_class(ProgramCell& whole, const CellsAtOnce& cells, const Profile& profile) {
  const ProfileCell& busiest = busiest_of(cells);
  const std::vector<CallSequence> sequences = sequences_of(cells, profile);
  whole.sequences.insert(whole.sequences.end(), sequences.begin(), sequences.end());
  const std::size_t place = std::ranges::find(cells, &busiest) - cells.begin();
  if (busy_time(busiest) >= whole.time) {
    whole.typical_call = sequences[0].calls[place][0];
    whole.typical_communicator = place;
  }
  whole.time += busy_time(busiest);
  whole.time_of_sequences += from_us(to_us(busy_time(busiest)) / sequences[0].weight);
  whole.calls += busiest.calls;
  whole.counts_change = whole.counts_change || busiest.counts_change;
  whole.is_separated = is_separated(busiest, profile);
  if (!whole.counts_change) {
    whole.plans_per_sampled_plan = plans_per_sampled_plan(busiest, sequences, place);
  }
}

std::string title_of(const Rule& scope, Bytes from, const CommunicatorSet& set) {
  const bool has_sizes = has_size(scope.collective) && !has_traffic(scope.collective);
  return fmt::format(
      "{}{} on {}{} ranks", name_of(scope.collective),
      has_sizes ? fmt::format(" {} to {}", format_bytes(from), format_bytes(2 * from)) : "",
      set.size() > 1 ? fmt::format("{} x ", set.size()) : "", set[0].size());
}

void keep_those_that_matter(std::vector<ProgramCell>& cells, Time wall) {
  std::ranges::stable_sort(cells, std::greater{}, &ProgramCell::time);
  Time total{};
  for (const ProgramCell& cell : cells) {
    total += cell.time;
  }
  Time covered{};
  auto next = cells.begin();
  while (next != cells.end() && covered < total / 100 * covered_percent &&
         next->time >= wall / 1000 * min_share_per_mille) {
    covered += next++->time;
  }
  cells.erase(next, cells.end());
  for (ProgramCell& cell : cells) {
    cell.min_saving = wall / 1000 * min_saving_per_mille;
  }
}

}  // namespace

ProgramCells cells_that_matter(const Profile& profile) {
  std::vector<const ProfileCell*> usable;
  for (const ProfileCell& cell : profile.cells) {
    const bool is_empty = cell.from == 0 && has_size(cell.collective);
    if (can_be_steered(cell.collective) && !is_empty && cell.calls > 0 && !cell.samples.empty() &&
        profile.members_of(cell).size() > 1) {
      usable.push_back(&cell);
    }
  }
  ProgramCells program;
  const std::map<int, SetPlace> places = form_sets(usable, profile, program.communicators);
  using Key = std::tuple<int, Collective, Bytes>;
  std::map<Key, CellsAtOnce> size_classes;
  for (const ProfileCell* cell : usable) {
    const auto [set, index] = places.at(cell->communicator);
    CellsAtOnce& cells = size_classes[{set, cell->collective, cell->from}];
    cells.resize(program.communicators[set].size());
    cells[index] = cell;
  }

  for (const auto& [key, cells] : size_classes) {
    const auto [set, collective, from] = key;
    Rule scope{.collective = collective, .communicators = set + 1};
    // Where counts differ by pair, ranks would have to compare them to learn a call's size. A rule
    // for all sizes spares them that. Others reach into the next class if the program has none.
    if (has_size(collective) && !has_traffic(collective)) {
      scope.from = size_classes.contains({set, collective, from / 2}) ? from : from / 2;
      scope.below = size_classes.contains({set, collective, 2 * from}) ? 2 * from : 4 * from;
    }
    if (program.cells.empty() || program.cells.back().scope != scope) {
      program.cells.push_back({scope, title_of(scope, from, program.communicators[set])});
    }
    add_size_class(program.cells.back(), cells, profile);
  }
  keep_those_that_matter(program.cells, profile.wall);
  return program;
}

}  // namespace collbench

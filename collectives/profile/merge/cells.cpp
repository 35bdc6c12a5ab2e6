#include "collectives/profile/merge/cells.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace collbench {
namespace {

constexpr std::size_t max_cells = 4096;
constexpr std::size_t max_frequencies = 8;

using Calls = std::vector<const MergedCall*>;

struct CellDraft {
  ProfileCell cell;
  const std::vector<Rank>* members;
  Calls sample;

  Time time_of_all_ranks() const { return cell.time * std::ssize(*members); }
};

struct SampleSums {
  std::int64_t calls = 0;
  Bytes input = 0;
  Time time{};
  Time waiting{};

  void add(const MergedCall& call) {
    *this = {calls + 1, input + call.input, time + call.time, waiting + call.waiting};
  }
};

std::int64_t part_of(std::int64_t total, std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : std::llround(static_cast<long double>(total) * part / whole);
}

std::vector<Frequency> most_frequent(const Calls& sample, std::int64_t calls, auto value_of) {
  std::map<std::int64_t, std::int64_t> seen;
  for (const MergedCall* call : sample) {
    ++seen[std::invoke(value_of, call)];
  }
  std::vector<Frequency> found;
  for (const auto& [value, count] : seen) {
    found.push_back({value, part_of(calls, count, std::ssize(sample))});
  }
  std::ranges::stable_sort(found, std::greater{}, &Frequency::calls);
  found.resize(std::min(found.size(), max_frequencies));
  return found;
}

bool have_new_counts(const Calls& sample) {
  std::map<std::uint64_t, int> seen;
  for (const MergedCall* call : sample) {
    ++seen[call->counts_digest];
  }
  const auto is_single = [](const auto& item) { return item.second == 1; };
  return sample.size() > 1 && 2 * std::ranges::count_if(seen, is_single) > std::ssize(sample);
}

void describe_calls(ProfileCell& cell, Calls sample) {
  cell.sizes = most_frequent(sample, cell.calls, &MergedCall::size);
  if (has_root(cell.collective)) {
    cell.roots = most_frequent(sample, cell.calls, &MergedCall::root);
  }
  cell.counts_change = is_irregular(cell.collective) && have_new_counts(sample);
  const auto follows_closely = [](const MergedCall* call) { return call->gap < call->time; };
  cell.back_to_back = 2 * std::ranges::count_if(sample, follows_closely) > std::ssize(sample);
  for (const MergedCall* call : sample) {
    if (call->detail) {
      cell.samples.push_back(*call->detail);
    }
  }
  std::ranges::sort(sample, {}, &MergedCall::gap);
  const MergedCall& median = *sample[sample.size() / 2];
  cell.gap = median.gap / median.ranks_seen;
}

void add_drafts(std::vector<CellDraft>& drafts, Collective collective, const MergedSeries& series) {
  SampleSums all;
  for (const auto& [number, call] : series.sample) {
    all.add(call);
  }
  for (const auto& [from, sample] : by_size_class(series)) {
    SampleSums own;
    std::ranges::for_each(sample, [&](const MergedCall* call) { own.add(*call); });
    const Time time{part_of(series.time.count(), own.time.count(), all.time.count())};
    // Waiting comes in rare long spells, which a sample misses or overrates. The rest is steadier.
    const Time working{part_of((own.time - own.waiting).count(), series.calls, all.calls)};
    const Time waiting = std::min(std::max(time - working, own.waiting), time);
    const auto [element_size, commutative, in_place, contiguous] = series.traits;
    ProfileCell cell{.collective = collective,
                     .from = from,
                     .calls = part_of(series.calls, own.calls, all.calls),
                     .bytes = part_of(series.input, own.input, all.input),
                     .time = time / series.ranks_seen,
                     .waiting = waiting / series.ranks_seen,
                     .element_size = std::max<Bytes>(element_size, 1),
                     .commutative = commutative,
                     .in_place = in_place,
                     .contiguous = contiguous};
    describe_calls(cell, sample);
    drafts.push_back({std::move(cell), &series.members, sample});
  }
}

// Whether at least half of one's sampled calls ran while one of the other's did.
bool mostly_overlaps(const Calls& one, const Calls& other) {
  std::size_t overlapping = 0;
  auto next = other.begin();
  for (const MergedCall* call : one) {
    while (next != other.end() && (*next)->last_exit < call->first_entry) {
      ++next;
    }
    overlapping += next != other.end() && (*next)->first_entry <= call->last_exit ? 1 : 0;
  }
  return 2 * overlapping >= one.size();
}

// Uneven shares of one problem can fall on either side of a power of two.
bool run_alike(const CellDraft& one, const CellDraft& other) {
  const auto [smaller, larger] = std::minmax(one.cell.from, other.cell.from);
  return one.cell.collective == other.cell.collective && larger <= 2 * smaller &&
         (mostly_overlaps(one.sample, other.sample) || mostly_overlaps(other.sample, one.sample));
}

void number_concurrent_sets(std::vector<CellDraft>& drafts) {
  struct Set {
    const CellDraft* first;
    std::set<Rank> ranks;
  };
  std::vector<Set> sets;
  for (CellDraft& draft : drafts) {
    auto set = std::ranges::find_if(sets, [&](const Set& known) {
      const auto is_taken = [&](Rank rank) { return known.ranks.contains(rank); };
      return std::ranges::none_of(*draft.members, is_taken) && run_alike(*known.first, draft);
    });
    if (set == sets.end()) {
      set = sets.insert(set, {&draft});
    }
    set->ranks.insert(draft.members->begin(), draft.members->end());
    draft.cell.concurrent_set = static_cast<int>(set - sets.begin());
  }
}

}  // namespace

Profile profile_of(const MergedLaunch& launch) {
  Profile profile{.ranks = static_cast<int>(launch.ranks.size())};
  for (const RankTimes& times : launch.ranks) {
    profile.wall = std::max(profile.wall, times.wall);
    profile.unlisted += times.unlisted / profile.ranks;
    profile.point_to_point += times.point_to_point / profile.ranks;
    profile.other_mpi += times.other_mpi / profile.ranks;
  }
  std::vector<CellDraft> drafts;
  for (const auto& [key, series] : launch.series) {
    add_drafts(drafts, key.collective, series);
  }
  std::ranges::stable_sort(drafts, std::greater{}, &CellDraft::time_of_all_ranks);
  for (; drafts.size() > max_cells; drafts.pop_back()) {
    profile.unlisted += drafts.back().time_of_all_ranks() / profile.ranks;
  }
  number_concurrent_sets(drafts);
  std::map<std::vector<Rank>, int> numbers;
  for (CellDraft& draft : drafts) {
    const auto [known, is_new] = numbers.try_emplace(*draft.members, numbers.size());
    if (is_new) {
      profile.communicators.push_back(*draft.members);
    }
    draft.cell.communicator = known->second;
    profile.cells.push_back(std::move(draft.cell));
  }
  return profile;
}

}  // namespace collbench

#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "collectives/profile/profile.hpp"
#include "collectives/profile/rank_log.hpp"

// The logs of all ranks, put together call by call. Times are by one clock.
namespace collbench {

struct MergedCall {
  int ranks_seen = 0;
  Rank root = 0;
  Bytes size = 0;
  std::uint64_t counts_digest = 0;
  std::int64_t transfers = 0;
  // Every rank has something for every rank that the collective lets it give to.
  bool is_dense = true;

  Time first_entry = Time::max();
  Time last_entry = Time::min();
  Time root_entry{};
  Time last_exit = Time::min();

  // Sums over the ranks.
  Bytes input = 0;
  Time time{};
  Time waiting{};
  Time gap{};

  // A rank is ready once it and those whose data it needs have entered. No algorithm lets it leave
  // sooner.
  Time first_ready = Time::max();
  Time longest_after_ready{};

  // Only for the few that the profile shows.
  std::optional<ProfiledCall> detail;
};

struct MergedSeries {
  std::vector<Rank> members;
  int ranks_seen = 0;
  std::int64_t calls = 0;
  // Sums over the ranks.
  Bytes input = 0;
  Time time{};
  CallTraits traits;
  // By number. All ranks have each, and there is at least one.
  std::map<std::uint64_t, MergedCall> sample;
};

struct MergedLaunch {
  std::vector<RankTimes> ranks;
  std::map<SeriesKey, MergedSeries> series;
};

// Asks for each rank's log twice, in rank order, and holds one at a time. A series that some of
// its ranks had no room for counts as unlisted.
MergedLaunch merge_logs(int ranks, const std::function<RankLog(Rank)>& log_of);

// The same from packed logs, which together can grow with the square of the ranks. It keeps about
// `max_kept` bytes of them between the passes, and fetches the others again.
MergedLaunch merge_packed_logs(int ranks, Bytes max_kept,
                               const std::function<std::string(Rank, bool will_ask_again)>& fetch);

// The sampled calls by size class, each list in the order of the calls.
std::map<Bytes, std::vector<const MergedCall*>> by_size_class(const MergedSeries& series);

// Whether each rank needs data from all others, so that none can leave before the last has entered.
bool holds_all_ranks(Collective collective, const MergedCall& call);

}  // namespace collbench

#include "collectives/profile/merge/merged_launch.hpp"

#include <algorithm>
#include <span>

#include "collectives/base/random.hpp"
#include "collectives/profile/packed_log.hpp"

namespace collbench {
namespace {

constexpr std::size_t details_per_cell = 4;
// Arrivals and transfers in all details together, which bounds rank 0's memory and the file.
constexpr std::int64_t max_numbers_in_details = 1 << 20;

std::span<const Bytes> counts_of(const LoggedSeries& own, std::size_t call) {
  const std::size_t width = own.counts.size() / own.calls.size();
  return std::span{own.counts}.subspan(call * width, width);
}

void add_entry(MergedCall& call, const LoggedSeries& own, std::size_t index) {
  const LoggedCall& logged = own.calls[index];
  const Rank rank = own.totals.rank;
  const Collective collective = own.totals.key.collective;
  ++call.ranks_seen;
  call.root = logged.root;
  call.size = std::max(call.size, logged.size);
  call.input += logged.input;
  call.time += logged.left - logged.entered;
  call.gap += logged.gap;
  call.first_entry = std::min(call.first_entry, logged.entered);
  call.last_entry = std::max(call.last_entry, logged.entered);
  call.last_exit = std::max(call.last_exit, logged.left);
  call.root_entry = rank == logged.root ? logged.entered : call.root_entry;
  const Problem roles{collective, own.totals.ranks, logged.root};
  std::uint64_t digest = scramble(scramble(rank + 1) + logged.size);
  for (Rank peer = 0; const Bytes count : counts_of(own, index)) {
    digest = scramble(digest + count);
    call.transfers += count > 0 && has_traffic(collective) ? 1 : 0;
    const bool may_give = peer != rank && roles.is_source(rank) && roles.is_receiver(peer);
    call.is_dense = call.is_dense && (count > 0 || !may_give);
    ++peer;
  }
  call.counts_digest += digest;
}

void add_totals(MergedSeries& series, const LoggedSeries& own) {
  ++series.ranks_seen;
  series.calls = std::max(series.calls, own.totals.calls);
  series.input += own.totals.input;
  series.time += own.totals.time;
  series.traits.add(own.totals.traits);
  for (std::size_t index = 0; index < own.calls.size(); ++index) {
    add_entry(series.sample[own.calls[index].number], own, index);
  }
}

bool is_incomplete(MergedSeries& series) {
  const auto ranks = std::ssize(series.members);
  std::erase_if(series.sample, [&](const auto& item) { return item.second.ranks_seen != ranks; });
  return series.ranks_seen != ranks || series.sample.empty();
}

// Evenly over the run, and for the series with the most time first.
void choose_details(MergedLaunch& launch) {
  std::vector<MergedSeries*> by_time;
  for (auto& [key, series] : launch.series) {
    by_time.push_back(&series);
  }
  std::ranges::stable_sort(by_time, std::greater{}, &MergedSeries::time);
  std::int64_t room = max_numbers_in_details;
  for (MergedSeries* series : by_time) {
    for (const auto& [from, calls] : by_size_class(*series)) {
      const std::size_t wanted = std::min(details_per_cell, calls.size());
      for (std::size_t part = 0; part < wanted; ++part) {
        auto& call = const_cast<MergedCall&>(*calls[(2 * part + 1) * calls.size() / (2 * wanted)]);
        if (const std::int64_t numbers = call.ranks_seen + call.transfers; numbers <= room) {
          room -= numbers;
          call.detail = ProfiledCall{call.root, call.size, std::vector<Time>(call.ranks_seen)};
        }
      }
    }
  }
}

bool has_data(Collective collective, const MergedCall& call) {
  return call.is_dense && (call.size > 0 || !has_size(collective));
}

// When the ranks that this one waits for had entered, and whether it must have their data.
std::pair<Time, bool> awaited_by(Rank rank, Collective collective, const MergedCall& call) {
  if (!has_root(collective)) {
    return {call.last_entry, holds_all_ranks(collective, call)};
  }
  const bool is_root = rank == call.root;
  const bool receives = is_root != (spec_of(collective).sources == Sources::root);
  return {is_root ? call.last_entry : call.root_entry, receives && has_data(collective, call)};
}

void add_waiting(MergedCall& call, const LoggedSeries& own, std::size_t index) {
  const LoggedCall& logged = own.calls[index];
  const Rank rank = own.totals.rank;
  const Collective collective = own.totals.key.collective;
  const auto [awaited, is_needed] = awaited_by(rank, collective, call);
  const Time waited_until = std::clamp(awaited, logged.entered, logged.left);
  const Time ready = is_needed ? waited_until : logged.entered;
  call.waiting += waited_until - logged.entered;
  call.first_ready = std::min(call.first_ready, ready);
  call.longest_after_ready = std::max(call.longest_after_ready, logged.left - ready);
  if (!call.detail) {
    return;
  }
  call.detail->arrivals[rank] = logged.entered - call.first_entry;
  for (Rank peer = 0; const Bytes count : counts_of(own, index)) {
    if (has_traffic(collective) && count > 0) {
      call.detail->transfers.push_back({rank, peer, count});
    } else if (has_shares(collective) && rank == 0) {
      call.detail->shares.push_back(count);
    }
    ++peer;
  }
}

}  // namespace

bool holds_all_ranks(Collective collective, const MergedCall& call) {
  const CollectiveSpec& spec = spec_of(collective);
  return spec.sources == Sources::all && spec.receivers == Receivers::all &&
         has_data(collective, call);
}

std::map<Bytes, std::vector<const MergedCall*>> by_size_class(const MergedSeries& series) {
  std::map<Bytes, std::vector<const MergedCall*>> classes;
  for (const auto& [number, call] : series.sample) {
    classes[size_class_of(call.size)].push_back(&call);
  }
  for (auto& [from, calls] : classes) {
    std::ranges::stable_sort(calls, {}, &MergedCall::first_entry);
  }
  return classes;
}

MergedLaunch merge_logs(int ranks, const std::function<RankLog(Rank)>& log_of) {
  MergedLaunch launch;
  std::map<std::uint64_t, std::vector<Rank>> members;
  for (Rank rank = 0; rank < ranks; ++rank) {
    const RankLog log = log_of(rank);
    launch.ranks.push_back(log.times);
    for (const std::vector<Rank>& list : log.communicators) {
      members[digest_of_members(list)] = list;
    }
    for (const LoggedSeries& own : log.series) {
      add_totals(launch.series[own.totals.key], own);
    }
  }
  for (auto at = launch.series.begin(); at != launch.series.end();) {
    at->second.members = members[at->first.communicator];
    at = is_incomplete(at->second) ? launch.series.erase(at) : std::next(at);
  }
  choose_details(launch);
  for (Rank rank = 0; rank < ranks; ++rank) {
    for (const LoggedSeries& own : log_of(rank).series) {
      const auto series = launch.series.find(own.totals.key);
      if (series == launch.series.end()) {
        launch.ranks[rank].unlisted += own.totals.time;
        continue;
      }
      auto& sample = series->second.sample;
      for (std::size_t index = 0; index < own.calls.size(); ++index) {
        if (const auto call = sample.find(own.calls[index].number); call != sample.end()) {
          add_waiting(call->second, own, index);
        }
      }
    }
  }
  return launch;
}

MergedLaunch merge_packed_logs(int ranks, Bytes max_kept,
                               const std::function<std::string(Rank, bool will_ask_again)>& fetch) {
  std::vector<std::string> kept;
  Bytes kept_bytes = 0;
  int reads = 0;
  return merge_logs(ranks, [&](Rank rank) {
    const bool is_first_pass = reads++ < ranks;
    if (is_first_pass && kept_bytes < max_kept) {
      kept_bytes += std::ssize(kept.emplace_back(fetch(rank, /*will_ask_again=*/false)));
    }
    return unpack_log(rank < std::ssize(kept) ? kept[rank] : fetch(rank, is_first_pass));
  });
}

}  // namespace collbench

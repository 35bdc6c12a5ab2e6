#include "collectives/profile/merge/ceiling.hpp"

#include <algorithm>
#include <cmath>

#include "collectives/model/link_loads.hpp"

namespace collbench {
namespace {

struct Links {
  Topology topology;
  // What a token bucket can spare one call.
  Time head_start;
};

// Calls that were sampled alike. Those that ran at once can shorten the program only once.
struct AvoidableTime {
  std::vector<std::pair<Time, Time>> spans;
  Time sum{};
  // From the sample to all calls.
  double scale = 1;

  Time total() {
    std::ranges::sort(spans);
    Time covered{};
    Time reached = Time::min();
    for (const auto& [from, to] : spans) {
      covered += std::max(to, reached) - std::max(from, reached);
      reached = std::max(to, reached);
    }
    return std::chrono::round<Time>(std::min(covered, sum) * scale);
  }
};

Links links_of(const Platform& platform) {
  Links links{Topology{platform}};
  for (LinkId link = 0; link < links.topology.link_count(); ++link) {
    links.head_start =
        std::max(links.head_start, links.topology[link].rate.time_for(platform.burst));
  }
  return links;
}

double ratio_of(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

// The least of the calls whose counts are known.
double wire_time_per_byte(const SeriesKey& key, const MergedSeries& series, const Links& links) {
  std::optional<double> least;
  for (const auto& [number, call] : series.sample) {
    if (call.detail && holds_all_ranks(key.collective, call)) {
      const Group group{problem_of({.collective = key.collective}, *call.detail), series.members};
      const double own = ratio_of(link_bound({&group, 1}, links.topology).count(), call.input);
      least = std::min(least.value_or(own), own);
    }
  }
  return least.value_or(0);
}

void add_avoidable(AvoidableTime& avoidable, const SeriesKey& key, const MergedSeries& series,
                   const std::optional<Links>& links) {
  const double per_byte = links ? wire_time_per_byte(key, series, *links) : 0;
  Time sampled{};
  for (const auto& [number, call] : series.sample) {
    sampled += call.time;
    Time from = call.first_ready;
    // Early ranks may exchange data while others are late, and in other collectives they may even
    // run ahead into the next call.
    if (links && holds_all_ranks(key.collective, call)) {
      const Time on_wire{std::llround(per_byte * static_cast<double>(call.input))};
      from = std::clamp(call.first_entry + on_wire - links->head_start, from, call.last_exit);
    }
    avoidable.spans.emplace_back(from, call.last_exit);
    avoidable.sum += std::min(call.longest_after_ready, call.last_exit - from);
  }
  // The sample may have missed the slowest calls, or be swollen by one long wait.
  avoidable.scale = std::max({avoidable.scale, ratio_of(series.calls, std::ssize(series.sample)),
                              ratio_of(series.time.count(), sampled.count())});
}

// All calls with one root as one large call. Counts are left out, since few of them are known.
Time busiest_link_time(const MergedLaunch& launch, const Links& links) {
  // An empty broadcast comes first, since link_bound would take a list that begins with an
  // allreduce for one of allreduces alone.
  std::vector<Group> groups{whole_group({})};
  for (const auto& [key, series] : launch.series) {
    if (is_irregular(key.collective)) {
      continue;
    }
    std::map<Rank, Bytes> by_root;
    for (const auto& [number, call] : series.sample) {
      by_root[call.root] += call.size;
    }
    const double scale = ratio_of(series.calls, std::ssize(series.sample));
    for (const auto& [root, size] : by_root) {
      const Bytes bytes = std::llround(scale * static_cast<double>(size));
      groups.push_back({{key.collective, series.ranks_seen, root, bytes}, series.members});
    }
  }
  return link_bound(groups, links.topology) - links.head_start;
}

}  // namespace

Time min_wall_time(const MergedLaunch& launch, const std::optional<Platform>& platform) {
  const auto links = platform ? std::optional{links_of(*platform)} : std::nullopt;
  Time wall{};
  Time outside_mpi{};
  Time avoidable{};
  for (const RankTimes& times : launch.ranks) {
    wall = std::max(wall, times.wall);
    outside_mpi = std::max(outside_mpi,
                           times.wall - times.collectives - times.point_to_point - times.other_mpi);
    avoidable += times.unlisted;
  }
  std::map<std::pair<std::int64_t, std::int64_t>, AvoidableTime> by_sampling;
  for (const auto& [key, series] : launch.series) {
    const std::pair sampling{std::ssize(series.sample), series.calls};
    const bool is_whole = sampling.first == sampling.second;
    add_avoidable(by_sampling[is_whole ? decltype(sampling){} : sampling], key, series, links);
  }
  for (auto& [sampling, time] : by_sampling) {
    avoidable += time.total();
  }
  const Time on_links = links ? busiest_link_time(launch, *links) : Time{};
  return std::min(wall, std::max({outside_mpi, wall - avoidable, on_links}));
}

}  // namespace collbench

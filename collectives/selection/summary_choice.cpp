#include "collectives/selection/summary_choice.hpp"

#include <algorithm>

#include "collectives/algorithms/flows/queues.hpp"
#include "collectives/model/platform/topology.hpp"
#include "collectives/selection/choice.hpp"

namespace collbench {
namespace {

// So many blocks are always affordable: in all, or for each rank.
constexpr std::int64_t free_blocks = 4096;
constexpr std::int64_t free_blocks_per_rank = 16;
// Beyond that, each must be matched by as many bytes at the busiest rank. Gathering and planning a
// block takes about as long as a fast link needs for a quarter of them.
constexpr Bytes bytes_per_block = 4 * KiB;
// What MPI's int counts let the ranks gather.
constexpr std::int64_t max_gathered_blocks = 1 << 26;
// A call is taken to be limited by its links if they need so many times as long as its overheads.
constexpr int links_over_overheads = 4;
// If the busiest rank has this much more than the mean, it takes all counts to keep its link busy.
constexpr int skew_percent = 150;

Bytes at_busiest_rank(const TrafficSummary& summary) {
  return std::max(summary.max_in, summary.max_out);
}

// In each direction.
Bytes even_load(const TrafficSummary& summary, int ranks_below, int ranks) {
  const std::int64_t pairs = std::max<std::int64_t>(1, std::int64_t{ranks} * (ranks - 1));
  return static_cast<Bytes>(__int128{summary.total} * ranks_below * (ranks - ranks_below) / pairs);
}

Time time_on_links(const TrafficSummary& summary, const Topology& topology, int ranks) {
  Time longest{};
  Rate fastest = topology[0].rate;
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    const Link& one = topology[link];
    longest = std::max(longest, one.rate.time_for(even_load(summary, one.ranks_below, ranks)));
    fastest = topology.is_uplink(link) ? fastest : std::max(fastest, one.rate);
  }
  return std::max(longest, fastest.time_for(at_busiest_rank(summary)));
}

Time time_in_overheads(const TrafficSummary& summary, const Platform& platform) {
  const Overheads each = platform.overheads(0, platform.ranks() - 1);
  return std::min<std::int64_t>(summary.blocks, platform.ranks() - 1) * (each.send + each.receive);
}

// A full queue drops packets. A deep one holds up the acknowledgements of data that goes the other
// way, which starves links as soon as they are unequal.
bool congests(const TrafficSummary& summary, const Platform& platform) {
  const Topology topology{platform};
  Bytes fullest = summary.max_in;
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    fullest = std::max(fullest, even_load(summary, topology[link].ranks_below, platform.ranks()));
  }
  if (platform.port_queue && fullest > *platform.port_queue) {
    return true;
  }
  const bool is_uneven = topology.has_uplinks() || speed_classes(platform).size() > 1;
  return is_uneven && summary.largest_block > planned_queue(platform) / 2 &&
         time_on_links(summary, topology, platform.ranks()) >
             links_over_overheads * time_in_overheads(summary, platform);
}

}  // namespace

std::optional<Variant> choose_for_any_counts(Collective collective, const Platform& platform,
                                             const Tuning& tuning) {
  // The first rule that matches decides, so those after one with a condition may never be reached.
  Tuning unconditional = tuning;
  std::vector<Rule>& rules = unconditional.rules;
  const auto has_condition = [&](const Rule& rule) {
    return rule.collective == collective &&
           (rule.from > 0 || rule.below || rule.shape || rule.root_class);
  };
  rules.erase(std::ranges::find_if(rules, has_condition), rules.end());
  const Problem any{.collective = collective,
                    .ranks = platform.ranks(),
                    .traffic = std::make_shared<Traffic>(platform.ranks(), std::vector<Transfer>{}),
                    .summary = TrafficSummary{}};
  Choice choice = make_choice(any, platform, &unconditional, SelectionMode::application);
  return choice.basis == "tuning" ? std::optional{std::move(choice.variant)} : std::nullopt;
}

Variant choose_by_summary(const Problem& problem, const Platform& platform) {
  const TrafficSummary& summary = *problem.summary;
  if (!congests(summary, platform)) {
    return library_variant(problem.collective);
  }
  const bool is_skewed =
      at_busiest_rank(summary) * 100 > summary.total / problem.ranks * skew_percent;
  return is_skewed && affords_all_counts(summary, problem.ranks)
             ? find_variant(problem.collective, algorithm_table(problem.collective).dense_variant)
             : local_stand_in(problem.collective, platform);
}

bool affords_all_counts(const TrafficSummary& summary, int ranks) {
  const std::int64_t budget = std::max(
      {free_blocks, free_blocks_per_rank * ranks, at_busiest_rank(summary) / bytes_per_block});
  return summary.blocks <= std::min(budget, max_gathered_blocks);
}

Variant local_stand_in(Collective collective, const Platform& platform) {
  const std::string& name = algorithm_table(collective).local_variant;
  return name.empty() || platform.nodes() == 1 ? library_variant(collective)
                                               : find_variant(collective, name);
}

Time rough_time(const TrafficSummary& summary, const Platform& platform) {
  return time_in_overheads(summary, platform) +
         (platform.nodes() == 1 ? platform.within_node.rate.time_for(at_busiest_rank(summary))
                                : time_on_links(summary, Topology{platform}, platform.ranks()));
}

}  // namespace collbench

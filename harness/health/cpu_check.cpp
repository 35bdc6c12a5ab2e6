#include "harness/health/cpu_check.hpp"

#include <algorithm>

#include "collectives/calibration/message_costs.hpp"
#include "collectives/calibration/probes.hpp"
#include "collectives/model/platform/topology.hpp"
#include "harness/health/outliers.hpp"
#include "harness/timing/statistics.hpp"

namespace collbench {
namespace {

// CPU times move with caches and with clock speeds, far more than rates do.
constexpr Tolerance cpu_tolerance{.alike = 1.25, .worse = 1.7};
constexpr int cpu_retests = 3;
// Under this, a difference is the clock's.
constexpr double min_overhead_us = 0.05;

using RankGroups = std::vector<std::vector<Rank>>;

// Messages a microsecond, and Mbit/s of combining.
Figures cpu_figures(const Platform& platform, const std::vector<Rank>& group) {
  std::vector<double> overheads_us;
  std::vector<double> combine_mbit;
  for (const Rank rank : group) {
    overheads_us.push_back(to_us(platform[rank].send_overhead + platform[rank].receive_overhead));
    combine_mbit.push_back(platform[rank].combine.mbit());
  }
  return {1 / std::max(median(overheads_us), min_overhead_us), median(combine_mbit)};
}

Findings judge_cpu_groups(const RankGroups& groups, const Platform& platform,
                          const std::optional<Platform>& good_day) {
  std::vector<Figures> figures;
  for (const std::vector<Rank>& group : groups) {
    figures.push_back(cpu_figures(platform, group));
  }
  const std::vector<std::optional<Figures>> likes = find_outliers(figures, cpu_tolerance);
  Findings findings;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const Figures& own = figures[group];
    const Figures expected =
        good_day ? cpu_figures(*good_day, groups[group]) : likes[group].value_or(own);
    if (is_worse({own[0]}, {expected[0]}, cpu_tolerance)) {
      findings.push_back({Fault::cpu, groups[group], 1 / own[0], 1 / expected[0], "us",
                          "sends and receives a message in", good_day.has_value()});
    } else if (is_worse(own, expected, cpu_tolerance)) {
      findings.push_back({Fault::cpu, groups[group], own[1], expected[1], "Mbit/s",
                          "adds numbers at", good_day.has_value()});
    }
  }
  return findings;
}

Findings judge_cpus(const Platform& platform, const std::optional<Platform>& good_day) {
  const Topology tree{platform};
  RankGroups nodes;
  for (int node = 0; node < tree.nodes(); ++node) {
    nodes.push_back(tree.ranks_on(node));
  }
  Findings findings = judge_cpu_groups(nodes, platform, good_day);
  for (const std::vector<Rank>& node : nodes) {
    if (std::ranges::find(findings, node, &Finding::ranks) == findings.end()) {
      RankGroups single_ranks;
      for (const Rank rank : node) {
        single_ranks.push_back({rank});
      }
      std::ranges::move(judge_cpu_groups(single_ranks, platform, good_day),
                        std::back_inserter(findings));
    }
  }
  return findings;
}

void keep_best_readings(const Communicator& ranks, const Placement& placement, Platform& platform) {
  Platform fresh = platform;
  measure_small_messages(ranks, placement, fresh);
  const std::vector<Time> combining = ranks.allgather(probe_combine(combine_probe));
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    RankSpeed& speed = platform.speeds[rank];
    speed.send_overhead = std::min(speed.send_overhead, fresh[rank].send_overhead);
    speed.receive_overhead = std::min(speed.receive_overhead, fresh[rank].receive_overhead);
    speed.combine = std::max(speed.combine, Rate::of(combine_probe, combining[rank]));
  }
}

}  // namespace

Findings check_cpus(const Communicator& ranks, const Placement& placement, Platform& platform,
                    const std::optional<Platform>& good_day) {
  Findings findings = judge_cpus(platform, good_day);
  for (int pass = 0; pass < cpu_retests && !findings.empty(); ++pass) {
    keep_best_readings(ranks, placement, platform);
    findings = judge_cpus(platform, good_day);
  }
  return findings;
}

}  // namespace collbench

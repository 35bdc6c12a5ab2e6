// Times what a rank pays before its first call: a variant's plan and the root's schedule.
// Cases are named COLLECTIVE/VARIANT/SPEEDS/RANKS/BYTES, for --benchmark_filter.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>

#include "collectives/algorithms/registry.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"

namespace collbench {
namespace {

struct Speeds {
  const char* name;
  // Repeated over the ranks. Empty: each rank draws its own.
  std::vector<double> factors;
  // If not 0, the nodes are dealt round racks of this size, whose uplinks carry four nodes' worth.
  int rack_size = 0;
};

struct Case {
  const Algorithm* algorithm;
  Speeds speeds;
  int ranks;
  Bytes bytes;
};

constexpr int max_ranks_with_dense_traffic = 256;
constexpr int sparse_peers = 16;

Platform platform_of(const Case& timed) {
  std::vector<double> factors = timed.speeds.factors;
  Random random{1};
  while (timed.speeds.factors.empty() && std::ssize(factors) < timed.ranks) {
    factors.push_back(0.125 + 0.875 * random.fraction());
  }
  Platform platform = with_speeds(nominal_platform(timed.ranks), factors);
  if (timed.speeds.rack_size > 0) {
    const int racks = timed.ranks / timed.speeds.rack_size;
    platform.racks.assign(racks, {Rate{4 * platform[0].link.bytes_per_second}});
    for (Rank rank = 0; rank < timed.ranks; ++rank) {
      platform.speeds[rank].rack = rank % racks;
    }
  }
  return platform;
}

// Sizes are drawn around the case's bytes.
std::vector<Transfer> transfers_of(const Case& timed) {
  Random random{2};
  std::vector<Transfer> transfers;
  const auto add = [&](Rank from, Rank to) {
    transfers.push_back({from, to, 1 + random.below(2 * timed.bytes)});
  };
  const bool dense = timed.ranks <= max_ranks_with_dense_traffic;
  for (Rank from = 0; from < timed.ranks; ++from) {
    if (const CollectiveSpec& spec = spec_of(timed.algorithm->collective);
        has_root(spec.collective)) {
      spec.sources == Sources::root ? add(0, from) : add(from, 0);
      continue;
    }
    for (int peer = 0; peer < (dense ? timed.ranks : sparse_peers); ++peer) {
      add(from, dense ? peer : random.below(timed.ranks));
    }
  }
  return transfers;
}

void time_planning(benchmark::State& state, const Case& timed) {
  const Algorithm& algorithm = *timed.algorithm;
  const Platform platform = platform_of(timed);
  Problem problem{.collective = algorithm.collective, .ranks = timed.ranks, .bytes = timed.bytes};
  if (has_traffic(problem.collective)) {
    problem.traffic = std::make_shared<Traffic>(timed.ranks, transfers_of(timed));
  }
  if (has_shares(problem.collective)) {
    Random random{2};
    std::vector<Bytes> sizes(timed.ranks);
    std::ranges::generate(sizes, [&] { return 1 + random.below(2 * timed.bytes); });
    problem.shares = std::make_shared<Shares>(sizes);
  }
  // A refusal is timed too, since every rank waits for it.
  for ([[maybe_unused]] const auto iteration : state) {
    try {
      const Plan plan = algorithm.planner({problem, platform, algorithm.defaults});
      Schedule schedule = schedule_of(plan, problem, problem.root);
      benchmark::DoNotOptimize(schedule);
      state.SetLabel(plan.detail);
    } catch (const Unsupported& refusal) {
      state.SetLabel(fmt::format("refused: {}", refusal.what()));
    }
  }
}

void register_cases(const Algorithm& algorithm) {
  const std::vector<Speeds> all_speeds{{"two-classes", {1, 0.25}},
                                       {"three-classes", {1, 0.5, 0.125}},
                                       {"all-different", {}},
                                       {"racks", {1, 0.5, 0.5}, 32}};
  const bool is_exchange = has_traffic(algorithm.collective) && !has_root(algorithm.collective);
  const std::vector<int> rank_counts = is_exchange
                                           ? std::vector{max_ranks_with_dense_traffic, 1024, 4096}
                                           : std::vector{512, 1024, 4096, 10'240, 40'960};
  for (const Speeds& speeds : all_speeds) {
    for (const int ranks : rank_counts) {
      for (const Bytes bytes : {Bytes{64}, 256 * KiB}) {
        const std::string name =
            fmt::format("{}/{}/{}/{}/{}", name_of(algorithm.collective), algorithm.name,
                        speeds.name, ranks, format_bytes(bytes));
        benchmark::RegisterBenchmark(name.c_str(), time_planning,
                                     Case{&algorithm, speeds, ranks, bytes})
            ->Unit(benchmark::kMillisecond);
      }
    }
  }
}

}  // namespace
}  // namespace collbench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 2;
  }
  for (const collbench::Algorithm& algorithm : collbench::algorithms()) {
    // The neighbourhood collectives have alltoallv's planner.
    if ((algorithm.needs.speeds || algorithm.needs.all_counts) &&
        !is_neighbourhood(algorithm.collective)) {
      collbench::register_cases(algorithm);
    }
  }
  const std::size_t cases_run = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return cases_run > 0 ? 0 : 2;
}

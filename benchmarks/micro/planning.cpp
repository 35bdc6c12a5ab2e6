// Times what a rank pays before its first call: a variant's plan and the root's schedule.
// Cases are named COLLECTIVE/VARIANT/SPEEDS/RANKS/BYTES, for --benchmark_filter.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "collectives/algorithms/registry.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/random.hpp"

namespace collbench {
namespace {

struct Speeds {
  const char* name;
  // Repeated over the ranks. Empty: each rank draws its own.
  std::vector<double> factors;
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
  return with_speeds(nominal_platform(timed.ranks), factors);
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
    if (has_traffic(timed.algorithm->collective) && has_root(timed.algorithm->collective)) {
      add(from, 0);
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
  const std::vector<Speeds> all_speeds{
      {"two-classes", {1, 0.25}}, {"three-classes", {1, 0.5, 0.125}}, {"all-different", {}}};
  const std::vector<int> rank_counts = algorithm.collective == Collective::alltoallv
                                           ? std::vector{max_ranks_with_dense_traffic, 4096}
                                           : std::vector{512, 4096, 40'960};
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
    if (algorithm.needs.speeds || algorithm.needs.all_counts) {
      collbench::register_cases(algorithm);
    }
  }
  const std::size_t cases_run = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return cases_run > 0 ? 0 : 2;
}

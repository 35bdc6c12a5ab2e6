// Times what one rank of an application does for a call that it has not seen, short of talking to
// others: it reads its counts, lets the model choose, and writes its steps. `allocated` counts all
// bytes that it asks for meanwhile. Cases are named deciding/COLLECTIVE/RANKS.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "collectives/base/random.hpp"
#include "collectives/selection/choice.hpp"

namespace {
std::size_t bytes_allocated = 0;
}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  bytes_allocated += size;
  void* const memory = std::malloc(size == 0 ? 1 : size);
  return memory != nullptr ? memory : throw std::bad_alloc{};
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace collbench {
namespace {

constexpr Bytes mean_block = 16 * KiB;
constexpr int nodes_in_a_rack = 10;

// Unequal links, thin uplinks and short queues, on which the model leaves nothing to the library.
Platform congested_platform(int ranks) {
  Platform platform = with_speeds(nominal_platform(ranks), {1, 0.25});
  platform.port_queue = 256 * KiB;
  platform.racks.assign(ranks / nodes_in_a_rack, {platform[0].link});
  for (Rank rank = 0; rank < ranks; ++rank) {
    platform.speeds[rank].rack = rank / nodes_in_a_rack;
  }
  return platform;
}

// As rank 0 sees it.
Problem seen_by_one_rank(Collective collective, int ranks) {
  Random random{1};
  const auto draw = [&] { return mean_block / 2 + random.below(mean_block); };
  Problem problem{.collective = collective, .ranks = ranks, .bytes = mean_block};
  if (has_shares(collective)) {
    std::vector<Bytes> sizes(ranks);
    std::ranges::generate(sizes, draw);
    problem.shares = std::make_shared<Shares>(sizes);
  } else if (has_traffic(collective)) {
    std::vector<Transfer> cells;
    for (Rank peer = 1; peer < ranks; ++peer) {
      cells.push_back({0, peer, draw()});
      cells.push_back({peer, 0, draw()});
    }
    problem.traffic = std::make_shared<Traffic>(ranks, std::move(cells));
    // The allreduce's result, if all other ranks are like this one.
    const TrafficSummary own = summary_at(*problem.traffic, 0);
    problem.summary = TrafficSummary{};
    for (Rank rank = 0; rank < ranks; ++rank) {
      problem.summary = joined(*problem.summary, own);
    }
  }
  return problem;
}

void deciding(benchmark::State& state, Collective collective) {
  const auto ranks = static_cast<int>(state.range(0));
  const Platform platform = congested_platform(ranks);
  for ([[maybe_unused]] const auto iteration : state) {
    bytes_allocated = 0;
    const Problem problem = seen_by_one_rank(collective, ranks);
    const Variant variant = choose_variant(problem, platform, nullptr);
    if (variant.planner != nullptr) {
      const Plan plan = variant.planner({problem, platform, variant.parameters});
      Schedule schedule = schedule_of(plan, problem, 0);
      benchmark::DoNotOptimize(schedule);
    }
    state.counters["allocated"] = static_cast<double>(bytes_allocated);
    state.SetLabel(variant.name());
  }
}

// Google Benchmark 1.9.5 renamed the argument's type.
constexpr auto at_growing_rank_counts = [](auto* cases) {
  cases->Arg(100)->Arg(1000)->Arg(10'000)->Unit(benchmark::kMillisecond);
};

BENCHMARK_CAPTURE(deciding, alltoallv, Collective::alltoallv)->Apply(at_growing_rank_counts);
BENCHMARK_CAPTURE(deciding, alltoall, Collective::alltoall)->Apply(at_growing_rank_counts);
BENCHMARK_CAPTURE(deciding, allgatherv, Collective::allgatherv)->Apply(at_growing_rank_counts);
BENCHMARK_CAPTURE(deciding, reduce_scatter, Collective::reduce_scatter)
    ->Apply(at_growing_rank_counts);

}  // namespace
}  // namespace collbench

// Times the predictor on schedules that are already built, in steps a second.
// Cases are named COLLECTIVE/VARIANT/RANKS/BYTES, for --benchmark_filter.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "collectives/algorithms/registry.hpp"
#include "collectives/model/predictor/predictor.hpp"

namespace collbench {
namespace {

struct PricedCase {
  Collective collective;
  const char* variant;
  int ranks;
  Bytes bytes;
};

void time_prediction(benchmark::State& state, const PricedCase& timed) {
  const Algorithm& algorithm = find_algorithm(timed.collective, timed.variant);
  const Platform platform = with_speeds(nominal_platform(timed.ranks), {1, 0.25});
  const Problem problem{.collective = timed.collective, .ranks = timed.ranks, .bytes = timed.bytes};
  const std::vector<Schedule> schedules =
      schedules_of(algorithm.planner({problem, platform, algorithm.defaults}), problem);
  double steps = 0;
  for (const Schedule& schedule : schedules) {
    steps += static_cast<double>(schedule.steps.size());
  }
  for ([[maybe_unused]] const auto iteration : state) {
    Prediction prediction = predict(schedules, platform);
    benchmark::DoNotOptimize(prediction);
  }
  state.counters["steps"] = steps;
  state.counters["steps_per_second"] = {steps, benchmark::Counter::kIsIterationInvariantRate};
}

}  // namespace
}  // namespace collbench

int main(int argc, char** argv) {
  using namespace collbench;
  using enum Collective;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 2;
  }
  for (const PricedCase& timed : {PricedCase{bcast, "binomial", 65'536, KiB},
                                  {bcast, "binomial", 65'536, MiB},
                                  {bcast, "pipeline", 1024, MiB},
                                  {allreduce, "ring", 256, MiB},
                                  {allreduce, "recursive-doubling", 4096, 8},
                                  {allreduce, "recursive-doubling", 4096, MiB},
                                  {alltoall, "pairwise", 256, 16 * KiB}}) {
    const std::string name = fmt::format("{}/{}/{}/{}", name_of(timed.collective), timed.variant,
                                         timed.ranks, format_bytes(timed.bytes));
    benchmark::RegisterBenchmark(name.c_str(), time_prediction, timed)
        ->Unit(benchmark::kMillisecond);
  }
  const std::size_t cases_run = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return cases_run > 0 ? 0 : 2;
}

#include <fmt/core.h>
#include <memory>

#include "benchmarks/common/session.hpp"
#include "benchmarks/common/subcommands.hpp"
#include "benchmarks/run/options.hpp"
#include "benchmarks/sweep/flags.hpp"

namespace collbench {
namespace {

Flags sampling_flags(SamplingOptions& sampling) {
  constexpr int max_calls = 10'000'000;
  return {{"-i,--iterations",
           &sampling.iterations,
           "Samples a case; default: until stable",
           {.limits = {{1, max_calls}}}},
          {"-x,--warmup",
           &sampling.warmup,
           "Untimed calls first; default 3",
           {.limits = {{0, max_calls}}}},
          {"--max-time",
           &sampling.max_seconds,
           "Seconds a case, once it has 6 rounds",
           {.limits = {{0.001, 86'400}}, .shows_default = true}},
          {"--start",
           &sampling.start,
           "At an agreed instant, or after a barrier as OSU does",
           {.choices = {"clock", "barrier"}, .shows_default = true}},
          {"--buffers",
           &sampling.buffers,
           "Rewrite the buffers before each call, or not",
           {.choices = {"fresh", "reused"}, .shows_default = true}},
          model_flag(sampling.model, "Cost model of predicted_us; default loggpo")};
}

Flags mode_flags(RunOptions& run) {
  return {
      {"--mode",
       &run.sweep.modes,
       "blocking, nonblocking or persistent; give several to sweep",
       {.commas = true}},
      {"--computation",
       &run.sampling.computation,
       "What non-blocking calls overlap; default: sleep if ranks share cores",
       {.choices = {"spin", "sleep"}}},
      {"--test-interval", &run.sampling.test_interval,
       "Between test calls, as in 250us; default: a tenth of the call, at most 1ms"},
      {"--split", &run.sweep.split,
       "N communicators at once: rank r is in number r mod N; with N:block, with its neighbours"}};
}

Flags output_flags(RunOptions& run) {
  return {{"-o,--output", &run.output, "Result CSV; FILE.meta.json goes beside it"},
          {"--samples", &run.samples, "CSV of every sample"},
          {"--timeline", &run.timeline, "JSON of when each message was due, and travelled"},
          {"--force", &run.force, "Overwrite files that exist"}};
}

Flags long_sweep_flags(RunOptions& run) {
  return {{"--ranks",
           &run.sweep.ranks,
           "Sweep over the first so many ranks: 2,4,8",
           {.limits = rank_count_limits, .commas = true}},
          {"--config", &run.config, "A file of `flag = value` lines; flags given here win"},
          {"--dry-run", &run.dry_run, "List the cases with their time and memory, and stop"},
          {"--resume",
           &run.resume,
           "Measure only what the result file lacks",
           {.excludes = {"--force"}}},
          {"--time-limit",
           &run.time_limit_seconds,
           "Stop after so long, keeping the finished cells: 90, 15m, 2h",
           {.limits = {{0.001, max_seconds_in_flags}}, .is_time = true}},
          {"--watchdog",
           &run.watchdog_seconds,
           "End the launch if no call finishes for so long; 0 for never",
           {.limits = {{0, max_seconds_in_flags}}, .is_time = true, .shows_default = true}},
          {"--memory-limit", &run.memory_limit,
           "Skip cases that need more on a node: 16G; default 3/4 of its memory"}};
}

Flags google_benchmark_flags(BenchmarkFlags& given) {
  Flags flags{
      {"--benchmark_filter",
       &given.filter,
       "Only cases whose names match this regex",
       {.environment = "BENCHMARK_FILTER"}},
      {"--benchmark_list_tests", &given.list_tests, "Print the cases' names and stop"},
      {"--benchmark_out", &given.out, "Write its JSON too", {.environment = "BENCHMARK_OUT"}},
      {"--benchmark_out_format",
       [](const std::string&) {},
       "For CSV use -o",
       {.choices = {"json"}}},
      {"--benchmark_format",
       &given.format,
       "Its display instead of the tables",
       {.choices = {"console", "json"}}}};
  for (const char* name :
       {"--benchmark_color", "--benchmark_counters_tabular", "--benchmark_context"}) {
    const auto pass_on = [&given, name](const std::string& value) {
      given.cosmetic.push_back(fmt::format("{}={}", name, value));
    };
    flags.push_back({name, pass_on});
  }
  for (Flag& flag : flags) {
    flag.rules.group = "Google Benchmark";
  }
  return flags;
}

void refuse_other_benchmark_flags(const std::string& word) {
  if (word.starts_with("--benchmark_")) {
    throw InputError(
        fmt::format("{} is refused: all ranks must take the same cases in the same "
                    "order and stop together; see -i, -x, --max-time and --seed",
                    word));
  }
}

Flags run_flags(RunOptions& run) {
  const Flag tuning{"--tuning", &run.sweep.tuning, "Rules for `auto`, and speeds, from `tune`"};
  const Flag quick{"--quick-calibration",
                   &run.quick_calibration,
                   "Measure the speeds as `calibrate --quick` does",
                   {.excludes = {"--platform", "--tuning"}}};
  return joined({sweep_flags(run.sweep, "Speeds from `calibrate`; default: measure them"),
                 {tuning, quick},
                 mode_flags(run),
                 sampling_flags(run.sampling),
                 output_flags(run),
                 long_sweep_flags(run),
                 google_benchmark_flags(run.benchmark)});
}

}  // namespace

Subcommand run_subcommand(const Arguments& arguments) {
  const auto options = std::make_shared<RunOptions>();
  options->arguments = arguments;
  return {.name = "run",
          .summary = "Measure collectives (under mpirun)",
          .flags = run_flags(*options),
          .execute =
              [options] {
                if (!options->dry_run && !options->benchmark.list_tests) {
                  refuse_lone_rank();
                }
                return execute(*options);
              },
          .needs_mpi = true,
          .config_lines = &options->sweep.config_lines,
          .on_unknown_flag = refuse_other_benchmark_flags};
}

}  // namespace collbench

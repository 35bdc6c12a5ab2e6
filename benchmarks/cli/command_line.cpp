// The only file that includes CLI11, which is slow to compile.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "benchmarks/cli/config_file.hpp"
#include "benchmarks/cli/options.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"

namespace collbench {
namespace {

constexpr int max_ranks = 1 << 20;
constexpr int max_calls = 10'000'000;

// Each use of the flag gives one value, so that it cannot swallow a collective's name.
template <class Value>
CLI::Option* add_repeatable(CLI::App& app, const char* name, std::vector<Value>& values,
                            const char* help) {
  return app.add_option(name, values, help)->allow_extra_args(false);
}

void add_seed(CLI::App& app, std::uint64_t& seed) {
  app.add_option("--seed", seed, "Seed of random patterns and of the variants' order")
      ->capture_default_str();
}

void add_reduction(CLI::App& app, SweepOptions& sweep) {
  app.add_option("-T,--type", sweep.type, "For reductions: char short int long float double");
  app.add_option("--op", sweep.op, "sum prod min max band bor bxor noncommutative")
      ->capture_default_str();
}

void add_sweep(CLI::App& app, SweepOptions& sweep) {
  app.add_option("collective", sweep.collectives, "Default: all that `collbench list` shows");
  add_repeatable(app, "-a,--variants", sweep.variants,
                 "Names or globs, with parameters: native*,knomial:radix=8:segment=16K")
      ->delimiter(',');
  app.add_option("-m,--message-size", sweep.sizes,
                 "Bytes per rank: MIN:MAX (doubling) or A,B,C; default 8:1M");
  add_reduction(app, sweep);
  app.add_option("--root", sweep.root, "A rank, or rotate")->capture_default_str();
  add_repeatable(app, "--speeds", sweep.speeds,
                 "Throttle the ranks, as in 1,1,0.25,0.25; give it again to sweep");
  add_repeatable(app, "--pattern", sweep.patterns,
                 "Traffic of alltoallv and gatherv, by name or file; give it again to sweep");
  add_repeatable(app, "--arrival", sweep.arrivals,
                 "together, late, random, staircase or a file; give it again to sweep");
  app.add_option("--platform", sweep.platform, "Speeds from `calibrate`; default: measure them");
  add_seed(app, sweep.seed);
}

void add_sampling(CLI::App& app, SamplingOptions& sampling) {
  app.add_option("-i,--iterations", sampling.iterations, "Samples a case; default: until stable")
      ->check(CLI::Range(1, max_calls));
  app.add_option("-x,--warmup", sampling.warmup, "Untimed calls first; default 3")
      ->check(CLI::Range(0, max_calls));
  app.add_option("--max-time", sampling.max_seconds, "Seconds a case, once it has 6 rounds")
      ->check(CLI::Range(0.001, 86'400.0))
      ->capture_default_str();
  app.add_option("--start", sampling.start, "At an agreed instant, or after a barrier as OSU does")
      ->check(CLI::IsMember({"clock", "barrier"}))
      ->capture_default_str();
  app.add_option("--buffers", sampling.buffers, "Rewrite the buffers before each call, or not")
      ->check(CLI::IsMember({"fresh", "reused"}))
      ->capture_default_str();
}

void add_benchmark_flags(CLI::App& run, BenchmarkFlags& flags) {
  CLI::App& app = *run.add_option_group("Google Benchmark");
  app.add_option("--benchmark_filter", flags.filter, "Only cases whose names match this regex")
      ->envname("BENCHMARK_FILTER");
  app.add_flag("--benchmark_list_tests", flags.list_tests, "Print the cases' names and stop");
  app.add_option("--benchmark_out", flags.out, "Write its JSON too")->envname("BENCHMARK_OUT");
  app.add_option("--benchmark_out_format", "For CSV use -o")->check(CLI::IsMember({"json"}));
  app.add_option("--benchmark_format", flags.format, "Its display instead of the tables")
      ->check(CLI::IsMember({"console", "json"}));
  for (const char* name :
       {"--benchmark_color", "--benchmark_counters_tabular", "--benchmark_context"}) {
    app.add_option_function<std::string>(name, [&flags, name](const std::string& value) {
      flags.cosmetic.push_back(fmt::format("{}={}", name, value));
    });
  }
}

CLI::Option* add_model(CLI::App& app, std::string& model, const char* help) {
  return app.add_option("--model", model, help)
      ->transform(CLI::IsMember({"hockney", "loggp", "loggps", "loggpo"}, CLI::ignore_case));
}

CLI::Option* in_seconds(CLI::Option* option, double least) {
  const std::map<std::string, double> units{{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  const auto convert = [units](std::string& text) -> std::string {
    const std::size_t unit = std::min(text.find_first_of("smh"), text.size());
    const std::optional<double> number = parse_number(text.substr(0, unit));
    if (!number || (unit < text.size() && !units.contains(text.substr(unit)))) {
      return fmt::format("'{}' is not a time such as 90, 90s, 15m or 2h", text);
    }
    text = fmt::format("{}", *number * (unit < text.size() ? units.at(text.substr(unit)) : 1));
    return "";
  };
  return option->transform(CLI::Validator{convert, ""})
      ->check(CLI::Range(least, 1e7).description(""))
      ->type_name("TIME");
}

void add_long_sweep(CLI::App& app, RunOptions& run) {
  add_repeatable(app, "--ranks", run.sweep.ranks, "Sweep over the first so many ranks: 2,4,8")
      ->delimiter(',')
      ->check(CLI::Range(1, max_ranks));
  app.add_option("--config", run.config, "A file of `flag = value` lines; flags given here win");
  app.add_flag("--dry-run", run.dry_run, "List the cases with their time and memory, and stop");
  app.add_flag("--resume", run.resume, "Measure only what the result file lacks")
      ->excludes("--force");
  in_seconds(app.add_option("--time-limit", run.time_limit_seconds,
                            "Stop after so long, keeping the finished cells: 90, 15m, 2h"),
             0.001);
  in_seconds(app.add_option("--watchdog", run.watchdog_seconds,
                            "End the launch if no call finishes for so long; 0 for never"),
             0)
      ->capture_default_str();
  app.add_option("--memory-limit", run.memory_limit,
                 "Skip cases that need more on a node: 16G; default 3/4 of its memory");
}

void add_run(CLI::App& app, RunOptions& run) {
  add_sweep(app, run.sweep);
  app.add_option("--tuning", run.sweep.tuning, "Rules for `auto`, and speeds, from `tune`");
  add_sampling(app, run.sampling);
  add_model(app, run.sampling.model, "Cost model of predicted_us; default loggpo");
  app.add_option("-o,--output", run.output, "Result CSV; FILE.meta.json goes beside it");
  app.add_option("--samples", run.samples, "CSV of every sample");
  app.add_option("--timeline", run.timeline, "JSON of when each message was due, and travelled");
  app.add_flag("--force", run.force, "Overwrite files that exist");
  add_long_sweep(app, run);
  add_benchmark_flags(app, run.benchmark);
}

void add_list(CLI::App& app, ListOptions& list) {
  app.add_option("collective", list.collectives, "Default: all");
  app.add_flag("--csv", list.csv, "As collective,variant,description");
}

void add_calibrate(CLI::App& app, CalibrateOptions& calibrate) {
  app.add_option("-o,--output", calibrate.output, "Platform file to write");
  app.add_flag("--all-pairs", calibrate.all_pairs, "Also measure between every two ranks");
  app.add_flag("--force", calibrate.force, "Overwrite the file if it exists");
}

void add_tune(CLI::App& app, TuneOptions& tune) {
  SweepOptions& sweep = tune.sweep;
  app.add_option("collective", sweep.collectives,
                 "Default: bcast to alltoallv, which the library offers");
  app.add_option("-o,--output", tune.output, "Tuning file to write")
      ->required()
      ->check([](const std::string& path) { return path.empty() ? "needs a file name" : ""; });
  app.add_option("-m,--message-size", sweep.sizes,
                 "MIN:MAX (doubling) or A,B,C; default 8 sizes from 8 to 1M");
  add_repeatable(app, "-a,--variants", sweep.variants,
                 "Only these compete with native; default all")
      ->delimiter(',');
  add_repeatable(app, "--pattern", sweep.patterns,
                 "Traffic of alltoallv and gatherv; give it again for more");
  app.add_option("--root", sweep.root, "Ranks as in 0,1, or rotate for one of each speed class")
      ->capture_default_str();
  add_reduction(app, sweep);
  app.add_option("--platform", sweep.platform, "Speeds from `calibrate`; default: measure them");
  in_seconds(app.add_option("--time-limit", tune.time_limit_seconds,
                            "As in 90, 15m or 2h; the largest sizes are left out first"),
             0.001)
      ->capture_default_str();
  app.add_option("--ompi-rules", tune.ompi_rules,
                 "Also write Open MPI's dynamic rules to this file");
  app.add_flag("--unsafe-ompi-rules", tune.unsafe_ompi_rules,
               "Allow rules that break on mixed datatypes or non-commutative operations")
      ->needs("--ompi-rules");
  app.add_flag("--force", tune.force, "Overwrite files that exist");
  app.add_flag("--resume", tune.resume, "Tune only what the tuning file lacks")
      ->excludes("--force");
  add_seed(app, sweep.seed);
}

void add_scaling(CLI::App& app, ScalingOptions& scaling) {
  add_repeatable(app, "--ranks", scaling.ranks, "Rank counts instead of the platform's: 64,1024")
      ->delimiter(',')
      ->check(CLI::Range(1, max_ranks));
  app.add_option("--ranks-per-node", scaling.ranks_per_node, "Instead of the platform's placement")
      ->check(CLI::Range(1, max_ranks));
  const CLI::Range factor{0.001, 1000.0};
  app.add_option("--latency-factor", scaling.latency_factor, "Multiplies latencies between nodes")
      ->check(CLI::Range(0.0, 1000.0));
  app.add_option("--rate-factor", scaling.rate_factor, "Multiplies link rates")->check(factor);
  app.add_option("--compute-factor", scaling.compute_factor, "Multiplies a trace's compute times")
      ->check(CLI::Range(0.0, 1000.0))
      ->needs("--trace");
}

void add_predict(CLI::App& app, PredictCommandOptions& predict) {
  add_sweep(app, predict.sweep);
  app.get_option("--platform")->description("Speeds from `calibrate`");
  CLI::Option* const trace =
      app.add_option("--trace", predict.trace, "Replay the program that COLLBENCH_TRACE recorded");
  for (const char* flag :
       {"collective", "-m", "-T", "--op", "--root", "--pattern", "--arrival", "--seed"}) {
    trace->excludes(flag);
  }
  app.add_option("--cluster", predict.cluster, "A cluster's name or file, instead of a platform")
      ->excludes("--platform");
  add_model(app, predict.model, "Cost model")->capture_default_str();
  add_scaling(app, predict.scaling);
  app.add_option("--export-patterns", predict.export_folder,
                 "Write the trace's matrices and arrival times into this folder")
      ->needs(trace);
  app.add_option("-o,--output", predict.output, "Result CSV; with --trace, each rank's times");
  app.add_flag("--force", predict.force, "Overwrite files that exist");
}

void add_explain(CLI::App& app, ExplainOptions& explain) {
  app.add_option("collective", explain.collective)->required();
  app.add_option("-a,--variant,--variants", explain.variant, "With parameters: knomial:radix=8")
      ->required();
  app.add_option("--ranks", explain.ranks, "Default: the platform's or cluster's, else 8")
      ->check(CLI::Range(1, max_ranks));
  app.add_option("-m,--message-size", explain.size, "Bytes per rank; default 1K");
  app.add_option("--root", explain.root)->capture_default_str();
  app.add_flag("--noncommutative", explain.noncommutative, "The operation needs rank order");
  app.add_option("--speeds", explain.speeds, "Relative speeds, as in 1,1,0.25,0.25");
  CLI::Option* platform = app.add_option("--platform", explain.platform, "From `calibrate`");
  app.add_option("--cluster", explain.cluster, "A cluster's name or file")->excludes(platform);
  app.add_option("--pattern", explain.pattern, "Traffic of alltoallv and gatherv");
  add_seed(app, explain.seed);
  app.add_flag("--json", explain.json, "For programs, and for `collbench-report explain`");
}

void add_pattern(CLI::App& app, PatternOptions& pattern) {
  app.add_option("pattern", pattern.pattern, "A name with parameters, or a file")->required();
  app.add_option("--ranks", pattern.ranks)->required()->check(CLI::Range(1, max_ranks));
  app.add_option("-m,--message-size", pattern.size, "The largest cell; default 1K or the file's");
  app.add_option("--gatherv", pattern.gatherv_root, "What gatherv to this root would move");
  add_seed(app, pattern.seed);
}

void add_testbed(CLI::App& app, TestbedOptions& testbed) {
  app.add_option("--cluster", testbed.cluster,
                 "mixed16, tiers12, uniform8, incast16, overhead64 or a file")
      ->required();
  add_repeatable(app, "--slow-factor", testbed.slow_factors,
                 "Make the slowest links this many times slower than the fastest: 1,2,4,8")
      ->delimiter(',');
  add_repeatable(app, "--ranks", testbed.ranks, "Rank counts instead of the cluster's: 8,16")
      ->delimiter(',');
  app.footer("The command follows after --, as in: --cluster mixed16 -- run bcast -m 256K");
}

// CLI11 would read 016, as `seq -w` writes it, in octal.
void read_integers_as_decimal(CLI::App& app) {
  const auto drop_zeros = [](std::string& text) {
    while (text.size() > 1 && text.front() == '0') {
      text.erase(0, 1);
    }
    return std::string{};
  };
  for (CLI::Option* option : app.get_options()) {
    if (const std::string type = option->get_type_name();
        type.starts_with("INT") || type.starts_with("UINT")) {
      option->transform(CLI::Validator{drop_zeros, ""});
    }
  }
}

CLI::Option& option_named(CLI::App& app, const std::string& name) {
  std::string dashed = name;
  std::ranges::replace(dashed, '_', '-');
  for (const std::string& spelling :
       {"--" + name, "--" + dashed, "-" + name, name == "collectives" ? "collective" : name}) {
    CLI::Option* const option = app.get_option_no_throw(spelling);
    if (option != nullptr && option != app.get_help_ptr() && name != "config") {
      return *option;
    }
  }
  std::vector<std::string> known{"collectives"};
  for (const CLI::Option* option : app.get_options()) {
    std::ranges::copy(option->get_lnames(), std::back_inserter(known));
  }
  std::erase_if(known, [](const std::string& flag) { return flag == "config" || flag == "help"; });
  throw InputError(unknown_name("flag", name, known));
}

void apply_entry(CLI::Option& option, const ConfigEntry& entry) {
  const bool is_repeatable = option.get_items_expected_max() > 1;
  if (!is_repeatable && option.count() > 0) {
    throw InputError(fmt::format("{} is given twice", entry.name));
  }
  if (entry.values.empty() && option.get_items_expected_max() > 0) {
    throw InputError(fmt::format("{} needs a value", entry.name));
  }
  std::vector<std::string> values = entry.values;
  if (values.empty() || !is_repeatable) {
    values = {values.empty() ? "true" : join(values, ",")};
  }
  for (std::string& value : values) {
    if (option.get_positional()) {
      std::ranges::replace(value, ' ', ',');
      std::vector<std::string> names = split(value, ',');
      std::erase(names, "");
      option.add_result(names);
    } else {
      option.add_result(option.get_delimiter() == ',' ? join(split(value, ','), ",") : value);
    }
  }
  option.run_callback();
}

// Fills in the flags that the command line left out.
ConfigLines apply_config(CLI::App& app, const std::string& path, const std::string& text) {
  ConfigLines lines;
  std::set<const CLI::Option*> configured;
  const auto was_typed = [&](const CLI::Option* option) {
    return option->count() > 0 && !configured.contains(option);
  };
  for (const ConfigEntry& entry : parse_config(text, path)) {
    try {
      CLI::Option& option = option_named(app, entry.name);
      if (!was_typed(&option) && std::ranges::none_of(option.get_excludes(), was_typed)) {
        configured.insert(&option);
        apply_entry(option, entry);
        lines.add(path, entry.line, option.get_name(), option.count());
      }
    } catch (const std::runtime_error& error) {
      throw InputError(fmt::format("{}, line {}: {}", path, entry.line, error.what()));
    }
  }
  return lines;
}

// CLI11 would only say that it did not expect the word.
void refuse_leftovers(const CLI::App& app) {
  if (app.remaining().empty()) {
    return;
  }
  const std::string word = split(app.remaining().front(), '=').front();
  if (word.starts_with("--benchmark_") && app.get_name() == "run") {
    throw InputError(
        fmt::format("{} is refused: all ranks must take the same cases in the same "
                    "order and stop together; see -i, -x, --max-time and --seed",
                    word));
  }
  std::vector<std::string> known;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames()) {
        known.push_back("--" + name);
      }
    }
    throw InputError(unknown_name("flag", word, known));
  }
  if (app.get_name() == "lab" || app.get_name() == "sim") {
    throw InputError(
        fmt::format("put -- before {}, as in: collbench {} --cluster mixed16 -- run bcast", word,
                    app.get_name()));
  }
  if (app.get_parent() != nullptr) {
    throw InputError(fmt::format("{} does not expect '{}'; see `collbench {} --help`",
                                 app.get_name(), word, app.get_name()));
  }
  for (const CLI::App* command : app.get_subcommands(nullptr)) {
    known.push_back(command->get_name());
  }
  throw InputError(unknown_name("command", word, known));
}

}  // namespace

std::string read_config(const std::string& path) {
  return read_file(path, "the config file", MiB);
}

Command parse_command_line(const std::vector<std::string>& arguments, const ConfigReader& reader) {
  CLI::App app{"Finds the fastest MPI collective for your nodes and your traffic.", "collbench"};
  app.set_version_flag("--version", "collbench " COLLBENCH_VERSION);
  app.require_subcommand(0, 1)->allow_extras();

  std::optional<Command> chosen;
  const auto add_command = [&](const char* name, const char* help, auto& options, auto add) {
    CLI::App* const command = app.add_subcommand(name, help);
    add(*command, options);
    read_integers_as_decimal(*command);
    command->callback([&chosen, &options, command] {
      refuse_leftovers(*command);
      chosen = options;
    });
  };
  const auto dashes = std::ranges::find(arguments, "--");
  const std::vector<std::string> inner{std::min(dashes + 1, arguments.end()), arguments.end()};
  RunOptions run{.arguments = arguments};
  ListOptions list;
  CalibrateOptions calibrate;
  TuneOptions tune;
  PredictCommandOptions predict{.arguments = arguments};
  ExplainOptions explain;
  PatternOptions pattern;
  LabOptions lab{{.command = inner}};
  SimOptions sim{{.command = inner}};
  add_command("run", "Measure collectives (under mpirun)", run, add_run);
  add_command("list", "Name every variant", list, add_list);
  add_command("calibrate", "Measure each rank's speeds (under mpirun)", calibrate, add_calibrate);
  add_command("tune", "Find the best variant for each size (under mpirun)", tune, add_tune);
  add_command("predict", "Price collectives or a traced program under a model", predict,
              add_predict);
  add_command("explain", "Show a variant's schedule", explain, add_explain);
  add_command("pattern", "Print a traffic pattern's byte matrix", pattern, add_pattern);
  add_command("lab", "Run on an Ethernet cluster emulated on this machine", lab, add_testbed);
  add_command("sim", "Run on a cluster simulated by SimGrid", sim, add_testbed);

  const bool wraps = !arguments.empty() && (arguments[0] == "lab" || arguments[0] == "sim");
  try {
    app.parse(std::vector<std::string>{std::make_reverse_iterator(wraps ? dashes : arguments.end()),
                                       arguments.rend()});
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    return PrintText{text.str()};
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  refuse_leftovers(app);
  if (!chosen) {
    throw InputError("no command was given\n" + app.help());
  }
  if (!run.config.empty()) {
    run.sweep.config_lines =
        apply_config(*app.get_subcommand("run"), run.config, reader(run.config));
    return run;
  }
  return *chosen;
}

}  // namespace collbench

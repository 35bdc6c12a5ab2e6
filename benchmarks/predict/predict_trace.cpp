#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/predict/predictions.hpp"
#include "benchmarks/predict/replay_limits.hpp"
#include "benchmarks/predict/replay_report.hpp"
#include "benchmarks/predict/target.hpp"
#include "benchmarks/sweep/usage_checks.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/trace/format.hpp"
#include "harness/results/output_file.hpp"

namespace collbench {
namespace {

Time recorded_time(const trace::Trace& trace) {
  Time longest{};
  for (const std::vector<trace::Event>& events : trace.events) {
    longest = std::max(longest, events.back().entered);
  }
  return longest;
}

Target target_for(const trace::Trace& trace, const PredictCommandOptions& options) {
  const std::vector<int> ranks{trace.ranks()};
  if (!options.scaling.ranks.empty() && options.scaling.ranks != ranks) {
    throw InputError(fmt::format(
        "the trace has {} ranks; trace the program again for other --ranks", trace.ranks()));
  }
  if (options.sweep.speeds.size() > 1) {
    throw InputError("--trace takes --speeds only once");
  }
  Target target = targets_of(options, ranks)[0];
  for (const std::string& speeds : options.sweep.speeds) {
    target.platform = with_speeds(target.platform, parse_speeds(speeds));
  }
  return target;
}

std::vector<Variant> chosen_variants(const SweepOptions& options) {
  if (options.variants == SweepOptions{}.variants) {
    return {};
  }
  std::vector<Variant> variants = select_variants(all_collectives(), options.variants);
  std::erase_if(variants, [](const Variant& one) {
    return one.planner == nullptr && one.kind != VariantKind::automatic;
  });
  if (variants.empty()) {
    throw InputError("--variants names none that has a schedule to replay");
  }
  return variants;
}

void report_replay(const trace::Trace& trace, const std::optional<Tuning>& tuning,
                   const PredictCommandOptions& options) {
  const Model model = parse_model(options.model);
  const Target target = target_for(trace, options);
  const auto replay_under = [&](const Tuning* rules) {
    ReplayedCollectives collectives{trace, target.platform, chosen_variants(options.sweep), rules};
    return replay(trace, collectives, target.platform, model, options.scaling.compute_factor);
  };
  Replays replays{.plain = replay_under(nullptr)};
  if (tuning) {
    replays.tuned = replay_under(&*tuning);
  }
  const auto& [plain, tuned] = replays;

  fmt::print("{} on {} and {}, predicted by {}: {} (recorded: {})\n", trace.program,
             counted(trace.ranks(), "rank"), counted(target.platform.nodes(), "node"),
             name_of(model), format_time(plain.finish), format_time(recorded_time(trace)));
  if (tuned) {
    fmt::print("with {}: {}, a gain of {:.2f}x\n", options.sweep.tuning, format_time(tuned->finish),
               tuned->finish > Time::zero() ? to_us(plain.finish) / to_us(tuned->finish) : 1.0);
  }
  if (plain.finish_range) {
    fmt::print(
        "the ranks take turns on {}, by the platform's shared_cores; {} replays took {} to {}\n",
        counted(target.platform.shared_cores.value_or(0), "core"), shared_core_replays,
        format_time(plain.finish_range->first), format_time(plain.finish_range->second));
  }
  fmt::print("{}", format_replays(replays));
  std::vector<std::string> warnings = trace.warnings;
  for (const auto& [name, count, time] : trace.unmodelled) {
    warnings.push_back(fmt::format("not modelled: {} x {}, kept at the recorded {} over all ranks",
                                   count, name, format_time(time)));
  }
  warnings.push_back(target.extrapolation);
  warnings.emplace_back(plain.overflows_a_queue ? loss_warning : "");
  if (tuned && tuned->overflows_a_queue) {
    warnings.push_back(fmt::format("with the tuning, {}", loss_warning));
  }
  std::erase(warnings, "");
  for (const std::string& warning : warnings) {
    fmt::print(stderr, "warning: {}\n", warning);
  }
  if (!options.output.empty()) {
    replace_file(options.output, replays_as_csv(replays, model));
  }
}

}  // namespace

void predict_trace(const PredictCommandOptions& options) {
  refuse_overwriting_inputs({options.output}, options.sweep, options.cluster);
  for (const Rank rank : trace::ranks_with_files(options.trace)) {
    refuse_overwriting_inputs({options.output}, {}, trace::file_of_rank(options.trace, rank));
  }
  check_outputs({options.output}, options.force);
  const bool only_exports = !options.export_folder.empty() && options.sweep.platform.empty() &&
                            options.sweep.tuning.empty() && options.cluster.empty() &&
                            options.output.empty();
  // Rules may name Open MPI's own algorithms. Looking them up takes a while.
  std::optional<ForcingSession> forcing;
  std::optional<Tuning> tuning;
  if (!options.sweep.tuning.empty()) {
    forcing.emplace();
    tuning = read_tuning(options.sweep.tuning);
  }
  if (!only_exports) {
    refuse_long_replay(options.trace, options.scaling.compute_factor);
  }
  const trace::Trace trace = trace::read_trace(options.trace);
  if (!only_exports) {
    report_replay(trace, tuning, options);
  }
  if (!options.export_folder.empty()) {
    const std::vector<std::string> paths = trace::write_patterns(trace, options.export_folder);
    if (paths.empty()) {
      fmt::print(stderr, "warning: nothing to export: no recorded collective has several ranks\n");
    }
    for (const std::string& path : paths) {
      fmt::print("wrote {}\n", path);
    }
  }
}

}  // namespace collbench

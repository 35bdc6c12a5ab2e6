#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "benchmarks/common/table.hpp"
#include "benchmarks/predict/predictions.hpp"
#include "benchmarks/predict/replay.hpp"
#include "benchmarks/predict/replay_limits.hpp"
#include "benchmarks/predict/target.hpp"
#include "benchmarks/sweep/usage_checks.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/trace/format.hpp"
#include "harness/results/output_file.hpp"

namespace collbench {
namespace {

constexpr std::size_t max_ranks_shown = 32;

std::string format_splits(const Replay& result) {
  std::vector<Rank> shown(result.ranks.size());
  std::iota(shown.begin(), shown.end(), 0);
  std::string note;
  if (shown.size() > max_ranks_shown) {
    std::ranges::stable_sort(shown, {}, [&](Rank rank) { return result.ranks[rank].waiting; });
    shown.erase(shown.begin() + max_ranks_shown / 2, shown.end() - max_ranks_shown / 2);
    note = "These ranks wait least and most; -o FILE.csv has all.\n";
  }
  Table table{{"rank", "total", "compute", "overhead", "waiting", "unmodelled"}};
  for (const Rank rank : shown) {
    const TimeSplit& split = result.ranks[rank];
    const auto share = [&](Time part) {
      return fmt::format("{} ({}%)", format_time(part),
                         std::llround(100 * to_us(part) / std::max(to_us(split.total()), 0.001)));
    };
    table.add({std::to_string(rank), format_time(split.total()), share(split.compute),
               share(split.overhead), share(split.waiting),
               split.unmodelled > Time::zero() ? share(split.unmodelled) : ""});
  }
  return table.text() + note;
}

std::string splits_as_csv(const Replay& result, Model model) {
  std::string csv = "rank,model,total_us,compute_us,overhead_us,waiting_us,unmodelled_us\n";
  for (std::size_t rank = 0; rank < result.ranks.size(); ++rank) {
    const TimeSplit& split = result.ranks[rank];
    csv += fmt::format("{},{},{:.3f},{:.3f},{:.3f},{:.3f},{:.3f}\n", rank, name_of(model),
                       to_us(split.total()), to_us(split.compute), to_us(split.overhead),
                       to_us(split.waiting), to_us(split.unmodelled));
  }
  return csv;
}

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

void report_replay(const trace::Trace& trace, const PredictCommandOptions& options) {
  const Model model = parse_model(options.model);
  const Target target = target_for(trace, options);
  ReplayedCollectives collectives{trace, target.platform, chosen_variants(options.sweep)};
  const Replay result =
      replay(trace, collectives, target.platform, model, options.scaling.compute_factor);

  fmt::print("{} on {} and {}, predicted by {}: {} (recorded: {})\n{}", trace.program,
             counted(trace.ranks(), "rank"), counted(target.platform.nodes(), "node"),
             name_of(model), format_time(result.finish), format_time(recorded_time(trace)),
             format_splits(result));
  for (const auto& [name, count] : collectives.uses()) {
    fmt::print("{} x {}\n", count, name);
  }
  std::vector<std::string> warnings = trace.warnings;
  for (const auto& [name, count, time] : trace.unmodelled) {
    warnings.push_back(fmt::format("not modelled: {} x {}, kept at the recorded {} over all ranks",
                                   count, name, format_time(time)));
  }
  warnings.push_back(target.extrapolation);
  warnings.emplace_back(result.overflows_a_queue ? loss_warning : "");
  std::erase(warnings, "");
  for (const std::string& warning : warnings) {
    fmt::print(stderr, "warning: {}\n", warning);
  }
  if (!options.output.empty()) {
    replace_file(options.output, splits_as_csv(result, model));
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
                            options.cluster.empty() && options.output.empty();
  if (!only_exports) {
    refuse_long_replay(options.trace, options.scaling.compute_factor);
  }
  const trace::Trace trace = trace::read_trace(options.trace);
  if (!only_exports) {
    report_replay(trace, options);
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

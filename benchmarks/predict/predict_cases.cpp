#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "benchmarks/common/table.hpp"
#include "benchmarks/predict/cell_prediction.hpp"
#include "benchmarks/predict/predictions.hpp"
#include "benchmarks/sweep/usage_checks.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/runtime/native/forced.hpp"
#include "harness/results/rates.hpp"
#include "harness/results/result_files.hpp"

namespace collbench {
namespace {

std::string format_predictions(std::vector<Row> rows) {
  std::ranges::stable_sort(rows, {},
                           [](const Row& row) { return row.predicted_us.value_or(HUGE_VAL); });
  Table table{{"variant", "predicted", "over bound", "alg MB/s", "bus MB/s", "flag", "detail"}};
  std::map<std::string, std::vector<std::string>> skipped;
  for (const Row& row : rows) {
    if (!row.predicted_us) {
      skipped[row.reason].push_back(row.key.variant);
      continue;
    }
    table.add({row.key.variant, format_time(from_us(*row.predicted_us)), format_bound_share(row),
               format_bandwidth(row.algbw_mb_s), format_bandwidth(row.busbw_mb_s),
               row.reason.starts_with(loss_warning) ? "packet loss" : "", row.detail});
  }
  std::string text = rows[0].predicted_us ? table.text() : "";
  for (const auto& [reason, names] : skipped) {
    text += fmt::format(
        "skipped {}: {}\n",
        names.size() > 3 ? fmt::format("{} variants", names.size()) : join(names, ", "), reason);
  }
  return text;
}

void warn_once(Metadata& metadata, const std::string& warning) {
  if (!warning.empty() &&
      std::ranges::find(metadata.warnings, warning) == metadata.warnings.end()) {
    metadata.warnings.push_back(warning);
    fmt::print(stderr, "warning: {}\n", warning);
  }
}

NetworkOrigin origin_of(const Target& target, const PredictCommandOptions& options) {
  if (!target.extrapolation.empty()) {
    return NetworkOrigin::extrapolated;
  }
  return options.sweep.platform.empty() ? NetworkOrigin::cluster : NetworkOrigin::file;
}

}  // namespace

void predict_cases(const PredictCommandOptions& options) {
  const Model model = parse_model(options.model);
  const std::vector<Target> targets = targets_of(options, options.scaling.ranks);
  const ForcingSession forcing;
  // All input is checked before a file is touched.
  std::deque<Sweep> sweeps;
  for (const Target& target : targets) {
    sweeps.emplace_back(options.sweep, target.platform.ranks());
  }
  const ResultPaths paths{.results = options.output};
  refuse_overwriting_inputs(paths.all(), options.sweep, options.cluster);
  check_outputs(paths.all(), options.force);
  warn_of_collectives_left_out(options.sweep, sweeps.front());
  ResultFiles files{paths, {.launch = describe_launch(options.arguments)}, /*continued=*/false};
  files.metadata().launch.node_kind = targets[0].platform.node_kind;

  bool has_predicted = false;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Target& target = targets[i];
    warn_once(files.metadata(), target.extrapolation);
    warn_once(files.metadata(), target.platform.fits_a_tree ? "" : no_tree_warning);
    if (auto network = view_of(target.platform, origin_of(target, options))) {
      files.metadata().networks.push_back(std::move(*network));
    }
    for (const Cell& cell : sweeps[i].cells()) {
      const std::vector<Row> rows = predict_cell(sweeps[i], cell, target, model);
      for (const Row& row : rows) {
        has_predicted |= row.predicted_us.has_value();
        warn_once(files.metadata(), row.reason.starts_with(loss_warning) ? loss_warning : "");
      }
      files.add_cell(rows, std::vector<Measurement>(rows.size()));
      fmt::print("{} on {} ranks, predicted by {}\n{}\n", sweeps[i].title(cell),
                 target.platform.ranks(), name_of(model), format_predictions(rows));
    }
  }
  warn_once(files.metadata(), has_predicted ? "" : "no case could be predicted");
  files.complete();
}

}  // namespace collbench

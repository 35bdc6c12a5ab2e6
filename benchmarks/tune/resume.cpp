#include <fmt/core.h>
#include <algorithm>

#include "benchmarks/tune/resume.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/selection/choice.hpp"
#include "harness/results/output_file.hpp"

namespace collbench {
namespace {

// A finished file keeps no measurements to add to.
void require_nothing_missing(const TuneOptions& options, const Tuning& tuning,
                             const TuningTasks& tasks) {
  const auto refuse = [](const std::string& missing) {
    throw InputError(fmt::format("it was finished without {}; name another file", missing));
  };
  for (const Task& task : tasks.all) {
    const auto covers = [&](const Rule& rule) {
      const Rule& scope = tasks.series[task.series].scope;
      return rule.collective == scope.collective && rule.root_class == scope.root_class &&
             rule.pattern == scope.pattern && rule.from <= task.cell->size &&
             task.cell->size < rule.below.value_or(INT64_MAX);
    };
    if (std::ranges::none_of(tuning.rules, covers)) {
      refuse(task.title);
    }
  }
  if (!options.library_rules().empty() && !has_content(options.library_rules())) {
    refuse(options.library_rules());
  }
}

}  // namespace

TuneSettings settings_of(const TuneOptions& options, const TuningTasks& tasks) {
  const SweepOptions& sweep = options.sweep;
  std::vector<std::string> titles;
  std::ranges::transform(tasks.all, std::back_inserter(titles), &Task::title);
  return {
      {"the cells", join(titles, ", ")},
      {"-a", join(sweep.variants, ",")},
      {"--pattern", join(sweep.patterns, " ")},
      {"--root", sweep.root},
      {"-T", sweep.type},
      {"--op", sweep.op},
      {"--seed", std::to_string(sweep.seed)},
      {"--ompi-rules",
       options.ompi_rules.empty() ? (options.mpich_rules.empty() ? "off" : "for MPICH") : "on"}};
}

void resume_tasks(const TuneOptions& options, const Tuning& tuning, const Sweep& sweep,
                  const Communicator& ranks, TuningTasks& tasks) {
  try {
    if (speed_classes(fit_tuning(tuning, ranks)) != speed_classes(tuning.platform)) {
      throw InputError("its slow and fast nodes held other ranks");
    }
    if (tuning.unfinished.empty()) {
      ranks.on_first_rank([&] { require_nothing_missing(options, tuning, tasks); });
      return;
    }
    restore_cells(tuning.unfinished, settings_of(options, tasks), tasks.series);
    for (const Task& task : tasks.all) {
      if (tasks.result_of(task) != nullptr) {
        tasks.record_shape(task, sweep.problem(*task.cell, task.root));
      }
    }
    if (tuning.rules != tasks.rules()) {
      throw InputError("its rules were edited, and going on would replace them");
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot resume {}: {}", options.output, error.what()));
  }
}

}  // namespace collbench

#include <fmt/core.h>
#include <algorithm>

#include "benchmarks/sweep/axes.hpp"
#include "benchmarks/tune/rules.hpp"
#include "benchmarks/tune/tasks.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/selection/choice.hpp"

namespace collbench {

SweepOptions cells_to_tune(SweepOptions options) {
  options.sizes = options.sizes.empty() ? "8,64,512,4K,16K,64K,256K,1M" : options.sizes;
  options.root = "0";
  std::vector<Collective> tunable = all_collectives();
  std::erase_if(tunable, is_point_to_point);
  const std::vector<Collective> collectives = options.collectives.empty()
                                                  ? default_tuned_collectives()
                                                  : parse_collectives(options.collectives, tunable);
  options.collectives.clear();
  for (const Collective collective : collectives) {
    if (is_point_to_point(collective)) {
      throw InputError(
          fmt::format("{0} has no algorithm to tune; measure it with `collbench run {0}`",
                      name_of(collective)));
    }
    options.collectives.push_back(name_of(collective));
  }
  return options;
}

std::vector<Rank> parse_root_list(const std::string& text, int ranks) {
  std::vector<Rank> roots;
  for (const std::string& word : split(text, ',')) {
    if (word != "rotate") {
      roots.push_back(parse_roots(word, ranks, 0)[0]);
    }
    for (Rank rank = 0; word == "rotate" && rank < ranks; ++rank) {
      roots.push_back(rank);
    }
  }
  return roots;
}

TunedCell* TuningTasks::result_of(const Task& task) {
  std::vector<TunedCell>& cells = series[task.series].cells;
  const auto found = std::ranges::find(cells, task.cell->size, &TunedCell::size);
  return found == cells.end() ? nullptr : &*found;
}

void TuningTasks::record_shape(const Task& task, const Problem& problem) {
  if (is_irregular(problem.collective)) {
    series[task.series].scope.shape = shape_of(problem);
  }
}

std::vector<Rule> TuningTasks::rules() const {
  std::vector<Rule> rules;
  for (const Series& one : series) {
    std::ranges::move(rules_of(one), std::back_inserter(rules));
  }
  return rules;
}

std::vector<Variant> TuningTasks::forced_variants() const {
  std::map<std::pair<Collective, std::string>, const Variant*> distinct;
  for (const Task& task : all) {
    for (const Variant* variant : task.cell->variants) {
      if (variant->forced) {
        distinct[{variant->collective, variant->name()}] = variant;
      }
    }
  }
  std::vector<Variant> variants;
  variants.reserve(distinct.size());
  for (const auto& [name, variant] : distinct) {
    variants.push_back(*variant);
  }
  return variants;
}

TuningTasks list_tasks(const Sweep& sweep, const std::vector<Rank>& roots,
                       const Platform& platform) {
  TuningTasks tasks;
  const auto classes = speed_classes(platform);
  const bool has_classes = platform.nodes() > 1 && classes.size() > 1;
  for (const Cell& cell : sweep.cells()) {
    const bool by_class = has_classes && has_root(cell.collective);
    for (int index = 0; index < (by_class ? std::ssize(classes) : 1); ++index) {
      const auto root =
          by_class ? std::ranges::find_first_of(roots, classes[index]) : roots.begin();
      if (root == roots.end()) {
        continue;
      }
      const Rule scope{.collective = cell.collective,
                       .root_class = by_class ? std::optional{index + 1} : std::nullopt,
                       .pattern = sweep.key(cell, *cell.variants[0], {}).pattern};
      const std::size_t series =
          std::ranges::find(tasks.series, scope, &Series::scope) - tasks.series.begin();
      if (series == tasks.series.size()) {
        tasks.series.push_back({scope});
      }
      tasks.all.push_back({&cell, has_root(cell.collective) ? *root : 0, series,
                           sweep.title(cell) + (by_class ? fmt::format(" root:{}", *root) : "")});
    }
  }
  std::ranges::stable_sort(tasks.all, {}, &Task::series);
  return tasks;
}

}  // namespace collbench

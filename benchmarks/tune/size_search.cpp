#include <fmt/core.h>
#include <algorithm>

#include "benchmarks/tune/library_rules.hpp"
#include "benchmarks/tune/rules.hpp"
#include "benchmarks/tune/size_search.hpp"
#include "benchmarks/tune/winner_choice.hpp"
#include "collectives/base/text.hpp"
#include "collectives/model/bounds.hpp"

namespace collbench {

// Small sizes first: they are cheap, and they tell what the next will cost.
void SizeSearch::tune_cells(const std::function<void()>& after_each) {
  std::vector<Task> by_size;
  for (const Task& task : tasks_.all) {
    if (const TunedCell* const resumed = tasks_.result_of(task)) {
      time_for_checks_ += cost_of_check(session_, task.cell->collective, *resumed);
    } else {
      by_size.push_back(task);
    }
  }
  // Or a tuning that is resumed with the same limit each time would come to a stop.
  time_for_checks_ = std::min(time_for_checks_, session_.time_left() / 4);
  std::ranges::stable_sort(by_size, {}, [](const Task& task) { return task.cell->size; });
  for (std::size_t i = 0; i < by_size.size(); ++i) {
    const Task& task = by_size[i];
    const auto tasks_left = static_cast<int>(by_size.size() - i);
    if (!tune(task, tasks_left)) {
      continue;
    }
    after_each();
    if (ranks_.is_first()) {
      const TunedCell& tuned = *tasks_.result_of(task);
      fmt::print(stderr, "[{}/{}] {}: {}, of {} measured\n", tasks_.all.size() - tasks_left + 1,
                 tasks_.all.size(), task.title, tuned.winner, tuned.timings.size());
    }
  }
}

// Rank 0 alone asks the model, which spares the others' cores.
std::vector<Candidate> SizeSearch::candidates_for(const Task& task, const Problem& problem) const {
  std::string names;
  std::vector<Time> prices;
  if (ranks_.is_first()) {
    for (const auto& [name, price] : shortlist(task.cell->variants, problem, platform_)) {
      names += name + "\n";
      prices.push_back(price);
    }
  }
  const std::vector<std::string> lines = split(ranks_.broadcast_list(names), '\n');
  std::vector<Candidate> candidates;
  for (const Time price : ranks_.broadcast_list(prices)) {
    candidates.push_back({lines[candidates.size()], price});
  }
  return candidates;
}

CellRequest SizeSearch::request_for(const Task& task, int tasks_left) const {
  const Series& series = tasks_.series[task.series];
  CellRequest request{.problem = sweep_.problem(*task.cell, task.root),
                      .previous = series.cells.empty() ? nullptr : &series.cells.back()};
  for (const Variant* variant : task.cell->variants) {
    if (!variant->forced) {
      continue;
    }
    request.forced.insert(variant->name());
    if (!options_.library_rules().empty() && can_have_rule(*variant) &&
        (options_.unsafe_ompi_rules || hazard_of(*variant).empty())) {
      request.exportable.insert(variant->name());
    }
  }
  request.candidates = candidates_for(task, request.problem);
  request.bound = lower_bound(request.problem, platform_);
  request.limit = time_to_spare();
  request.fair_share = request.limit / tasks_left;
  return request;
}

bool SizeSearch::tune(const Task& task, int tasks_left) {
  if (cut_short_.contains(task.series) || time_to_spare() <= Time::zero()) {
    return false;
  }
  const CellRequest request = request_for(task, tasks_left);
  std::optional<TunedCell> tuned = tune_cell(session_, request);
  if (!tuned) {
    cut_short_.insert(task.series);
    return false;
  }
  const auto won_in = tuned->timings.find(tuned->winner);
  tuned->at_bound = won_in != tuned->timings.end() && is_at_bound(won_in->second, request.bound);
  if (request.previous != nullptr) {
    tuned->from = crossing(*request.previous, *tuned, std::nullopt);
  }
  tasks_.series[task.series].cells.push_back(*tuned);
  tasks_.record_shape(task, request.problem);
  time_for_checks_ += cost_of_check(session_, request.problem.collective, *tuned);
  return true;
}

void SizeSearch::place_boundaries() {
  for (const Task& task : tasks_.all) {
    TunedCell* const upper = tasks_.result_of(task);
    if (upper == nullptr || upper == tasks_.series[task.series].cells.data()) {
      continue;
    }
    const TunedCell& lower = *std::prev(upper);
    Cell between = *task.cell;
    const Bytes element_size = sweep_.reduction().element_size();
    between.size = midway(lower.size, upper->size) / element_size * element_size;
    std::optional<TunedCell> midpoint;
    if (lower.winner != upper->winner && lower.size < between.size && between.size < upper->size) {
      const Problem problem = sweep_.problem(between, task.root);
      midpoint = compare_winners(session_, problem, lower, *upper, time_to_spare());
    }
    upper->from = crossing(lower, *upper, midpoint);
  }
}

}  // namespace collbench

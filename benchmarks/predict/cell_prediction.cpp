#include "benchmarks/predict/cell_prediction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "benchmarks/predict/predictions.hpp"
#include "collectives/algorithms/pair/pair.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/selection/choice.hpp"
#include "harness/results/rates.hpp"
#include "harness/timing/statistics.hpp"

namespace collbench {
namespace {

// Of a long file of arrivals, so many rows stand for all.
constexpr std::size_t max_calls = 64;

struct Calls {
  // One for each root.
  std::vector<Problem> problems;
  const std::vector<std::vector<Time>>& arrivals;
};

// As in a run, roots and rows of arrivals take turns, and the median counts.
void price_calls(Row& row, const Variant& variant, const Calls& calls, const Platform& platform,
                 Model model) {
  const auto& [problems, arrivals] = calls;
  const std::size_t count = std::max(problems.size(), std::min(arrivals.size(), max_calls));
  std::vector<double> times_us;
  std::optional<std::vector<Schedule>> schedules;
  for (std::size_t call = 0; call < count; ++call) {
    const Problem& problem = problems[call % problems.size()];
    if (call == 0 || problems.size() > 1) {
      const Plan plan = plan_for_prediction(variant, problem, platform);
      row.detail = plan.detail;
      schedules = schedules_within(max_predicted_steps, plan, problem);
    }
    if (!schedules) {
      throw Unsupported(fmt::format("its schedules have over {} steps", max_predicted_steps));
    }
    PredictOptions options{.model = model};
    if (!arrivals.empty()) {
      options.entries = arrivals[call * arrivals.size() / count];
    }
    const Prediction prediction = predict(*schedules, platform, options);
    times_us.push_back(
        to_us(reported_time(problem.collective, variant.parameters, prediction.finish)));
    if (prediction.overflows_a_queue) {
      row.reason = loss_warning;
    }
  }
  row.median_us = row.predicted_us = median(times_us);
  row.model = name_of(model);
}

void name_winner(std::vector<Row>& rows) {
  const auto time_us = [](const Row& row) { return row.predicted_us.value_or(HUGE_VAL); };
  Row& best = *std::ranges::min_element(rows, {}, time_us);
  for (Row& row : rows) {
    if (row.predicted_us && row.predicted_us == best.predicted_us) {
      row.verdict = &row == &best ? "winner" : "tie";
    }
  }
}

}  // namespace

Plan plan_for_prediction(const Variant& variant, const Problem& problem, const Platform& platform) {
  if (variant.kind == VariantKind::automatic) {
    const Variant chosen = choose_variant(problem, platform, nullptr, SelectionMode::benchmark);
    if (chosen.planner == nullptr) {
      throw Unsupported(fmt::format("it chooses {}, which has no schedule", chosen.name()));
    }
    Plan plan = plan_for_prediction(chosen, problem, platform);
    plan.detail = chosen.name() + (plan.detail.empty() ? "" : ": ") + plan.detail;
    return plan;
  }
  if (variant.planner == nullptr) {
    throw Unsupported("it has no schedule to price");
  }
  return variant.planner({problem, platform, variant.parameters});
}

std::vector<Row> predict_cell(const Sweep& sweep, const Cell& cell, const Target& target,
                              Model model) {
  const Platform platform = sweep.speeds(cell).empty()
                                ? target.platform
                                : with_speeds(target.platform, sweep.speeds(cell));
  const CaseKey where{.ranks = platform.ranks(),
                      .nodes = platform.nodes(),
                      .cluster = target.label,
                      .start = SamplingOptions{}.start,
                      .buffers = SamplingOptions{}.buffers,
                      .source = "predicted"};
  Calls calls{.arrivals = sweep.arrival(cell).rows};
  for (const Rank root : sweep.roots(cell)) {
    calls.problems.push_back(sweep.problem(cell, root));
  }
  Row::Number bound_us;
  if (calls.problems.size() == 1) {
    bound_us = reported_bound_us(calls.problems[0], platform);
  }
  std::vector<Row> rows;
  for (const Variant* variant : cell.variants) {
    Row& row = rows.emplace_back(Row{.key = sweep.key(cell, *variant, where)});
    row.bound_us = bound_us;
    try {
      price_calls(row, *variant, calls, platform, model);
      std::vector<std::string> flags{row.reason, target.extrapolation};
      std::erase(flags, "");
      row.reason = join(flags, "; ");
    } catch (const Unsupported& why) {
      row.status = Status::skipped;
      row.reason = why.what();
    }
  }
  name_winner(rows);
  add_rates(rows, calls.problems.back(), calls.problems.size());
  return rows;
}

}  // namespace collbench

#include "benchmarks/predict/model_figures.hpp"

#include "benchmarks/predict/target.hpp"
#include "collectives/algorithms/pair/pair.hpp"

namespace collbench {
namespace {

// A run does not need its predictions: past this it would keep the allocation waiting.
constexpr std::size_t max_steps_to_predict = 500'000;

// Of all groups, with the launch's numbers for their ranks. Rank 0 has only its own group's plan,
// and cannot tell what `auto` chose in the others.
std::optional<std::vector<Schedule>> all_schedules(const Variant& variant, const Plan& first_plan,
                                                   const std::vector<Group>& groups,
                                                   const Platform& shared) {
  if (groups.size() > 1 && variant.planner == nullptr) {
    return std::nullopt;
  }
  std::vector<Schedule> all(shared.ranks());
  for (const auto& [problem, members] : groups) {
    const Plan plan = members[0] == 0
                          ? first_plan
                          : variant.planner({problem, shared.subset(members), variant.parameters});
    auto schedules = schedules_within(max_steps_to_predict / groups.size(), plan, problem);
    if (!schedules) {
      return std::nullopt;
    }
    for (Rank rank = 0; rank < problem.ranks; ++rank) {
      all[members[rank]] = std::move((*schedules)[rank]);
      for (Step& step : all[members[rank]].steps) {
        step.peer = step.peer == no_rank ? no_rank : members[step.peer];
      }
    }
  }
  return all;
}

}  // namespace

void add_model_figures(CellResult& result, const Outcome& outcome, const CellSpec& spec,
                       const std::vector<Variant>& variants, const CellSpeeds& speeds,
                       const Platform& shared, Model model) {
  // A median over several roots or arrivals is no single call that the model could price.
  const bool is_one_call = spec.roots.size() == 1 && spec.arrivals.size() <= 1;
  const PredictOptions options{
      .model = model,
      .record_messages = spec.record_timelines,
      .entries = spec.arrivals.empty() ? std::vector<Time>{} : spec.arrivals[0]};
  Row::Number bound_us;
  if (speeds.for_bounds && spec.roots.size() == 1) {
    bound_us = reported_bound_us(result.groups, *speeds.for_bounds);
  }
  result.is_bound_withheld = speeds.for_bounds && !speeds.for_bounds->fits_a_tree;
  result.network = speeds.network;
  for (std::size_t i = 0; i < result.rows.size(); ++i) {
    Row& row = result.rows[i];
    row.bound_us = bound_us;
    if (row.status != Status::ok || !outcome.plans[i]) {
      continue;
    }
    std::optional<Prediction> prediction;
    if (speeds.are_known && (is_one_call || spec.record_timelines)) {
      if (const auto all = all_schedules(variants[i], *outcome.plans[i], result.groups, shared)) {
        prediction = predict(*all, speeds.platform, options);
      }
    }
    if (prediction && is_one_call) {
      row.predicted_us =
          to_us(reported_time(variants[i].collective, variants[i].parameters, prediction->finish));
      row.model = name_of(model);
      row.reason = prediction->overflows_a_queue ? loss_warning : row.reason;
    }
    if (spec.record_timelines) {
      result.timelines.push_back({row.key, prediction.value_or(Prediction{}).messages,
                                  outcome.timelines[i],
                                  with_loads(speeds.network, outcome.timelines[i])});
    }
  }
}

}  // namespace collbench

#include "benchmarks/run/estimate.hpp"

#include <algorithm>
#include <bit>

#include "benchmarks/run/cell_runner.hpp"
#include "collectives/base/errors.hpp"
#include "collectives/model/bounds.hpp"
#include "collectives/model/predictor/predictor.hpp"
#include "harness/supervision/stop_request.hpp"

namespace collbench {
namespace {

// A dry run of thousands of cases must stay quick.
constexpr std::size_t max_steps_to_estimate = 20'000;

struct CallForecast {
  std::vector<MemoryNeed> needs;
  // Unknown for what is no schedule, or too long a one.
  std::optional<Time> call;
  Time planning{};
};

template <class Need>
std::vector<MemoryNeed> need_of_each(int ranks, Need need) {
  std::vector<MemoryNeed> needs;
  for (Rank rank = 0; rank < ranks; ++rank) {
    needs.push_back(need(rank));
  }
  return needs;
}

// Throws Unsupported.
CallForecast forecast_of(const Variant& variant, const Problem& problem, const Platform& platform) {
  if (variant.planner == nullptr) {
    if (variant.check) {
      variant.check(problem, platform, variant.parameters);
    }
    return {need_of_each(problem.ranks, [&](Rank rank) {
      return need_of_case(problem, variant.parameters, rank, nullptr);
    })};
  }
  const WallClock::time_point begun = WallClock::now();
  const Plan plan = variant.planner({problem, platform, variant.parameters});
  const Schedule of_root = schedule_of(plan, problem, problem.root);
  CallForecast forecast{.planning = WallClock::now() - begun};
  if (const auto schedules = schedules_within(max_steps_to_estimate, plan, problem)) {
    forecast.needs = need_of_each(problem.ranks, [&](Rank rank) {
      return need_of_case(problem, variant.parameters, rank, &(*schedules)[rank]);
    });
    forecast.call = predict(*schedules, platform).finish;
    return forecast;
  }
  // The rank half-way round has a large subtree in most trees, and stands for the others.
  const Schedule of_other =
      schedule_of(plan, problem, (problem.root + problem.ranks / 2) % problem.ranks);
  forecast.needs = need_of_each(problem.ranks, [&](Rank rank) {
    return need_of_case(problem, variant.parameters, rank,
                        rank == problem.root ? &of_root : &of_other);
  });
  return forecast;
}

// The groups run side by side, each on its share of the links. Throws Unsupported.
CallForecast forecast_of(const Variant& variant, const std::vector<Group>& groups,
                         const Platform& shared) {
  CallForecast all{std::vector<MemoryNeed>(shared.ranks())};
  for (const auto& [problem, members] : groups) {
    const CallForecast one = forecast_of(variant, problem, shared.subset(members));
    for (Rank rank = 0; rank < problem.ranks; ++rank) {
      all.needs[members[rank]] = one.needs[rank];
    }
    all.call = std::max(all.call, one.call);
    all.planning = std::max(all.planning, one.planning);
  }
  return all;
}

// What the harness spends around a call.
struct HarnessCosts {
  // To write the fullest rank's buffers, or to check them.
  Time buffers{};
  // For the ranks to agree on something.
  Time agreement{};
  Time last_arrival{};
  // What a sample takes, in lengths of a call.
  int calls_per_sample = 1;
};

HarnessCosts harness_costs(const CellSpec& spec, CallMode mode, const Platform& platform,
                           const std::vector<MemoryNeed>& buffers) {
  HarnessCosts costs{
      .buffers = platform.within_node.rate.time_for(
          std::ranges::max(buffers, {}, &MemoryNeed::common).common),
      .agreement = static_cast<int>(std::bit_width(static_cast<unsigned>(platform.ranks() - 1))) *
                   platform.message_time(0, platform.ranks() - 1, 8),
      // The pure call, then one that may follow its computation, and one that overlaps it.
      .calls_per_sample = mode == CallMode::nonblocking ? 4 : 1};
  for (const std::vector<Time>& row : spec.arrivals) {
    costs.last_arrival += std::ranges::max(row) / std::ssize(spec.arrivals);
  }
  return costs;
}

// Follows the stopping rule, with no variant ever settling.
void add_sampling_times(std::vector<CaseEstimate>& cases,
                        const std::vector<CallForecast>& forecasts, const CellSpec& spec,
                        const HarnessCosts& costs, Time usual_call) {
  std::vector<Measurement> unsettled(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    unsettled[i].status = cases[i].why_skipped.empty() ? Status::ok : Status::skipped;
  }
  Time elapsed{};
  for (int round = 0; spec.stopping.progress(round, elapsed, unsettled) < 1; ++round) {
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (!unsettled[i].is_ok()) {
        continue;
      }
      // A start is announced, set some way ahead, and tallied.
      const Time sample =
          (forecasts[i].call.value_or(usual_call) + costs.last_arrival) * costs.calls_per_sample +
          5 * costs.agreement + (spec.fresh_buffers ? costs.buffers : Time{});
      Time turn = spec.stopping.samples_in_round(round, sample) * sample + costs.buffers;
      if (round == 0 || spec.roots.size() > 1) {
        turn += forecasts[i].planning + spec.warmup * sample;
      }
      cases[i].time += turn;
      elapsed += turn;
    }
  }
}

Time usual_call_of(const std::vector<CallForecast>& forecasts, Time otherwise) {
  std::vector<double> known_us;
  for (const CallForecast& forecast : forecasts) {
    if (forecast.call) {
      known_us.push_back(to_us(*forecast.call));
    }
  }
  return known_us.empty() ? otherwise : from_us(median(known_us));
}

}  // namespace

CellEstimate estimate_cell(const Sweep& sweep, const Cell& cell, const RunOptions& options,
                           const Platform& platform, MemoryBudget budget) {
  const bool is_throttled = throttles(sweep.speeds(cell));
  const Platform speeds = is_throttled ? with_speeds(platform, sweep.speeds(cell)) : platform;
  const CellSpec spec = cell_spec_for(sweep, cell, options);
  const Platform shared = with_shared_links(speeds, sweep.split().groups());
  const std::vector<Group> groups = sweep.groups(cell, spec.roots[0]);
  std::vector<MemoryNeed> buffers(sweep.ranks());
  for (const auto& [problem, members] : groups) {
    for (Rank rank = 0; rank < problem.ranks; ++rank) {
      buffers[members[rank]] = need_of_buffers(problem, rank);
    }
  }

  std::vector<CaseEstimate> cases(cell.variants.size(), {.memory = budget.peak_of(buffers)});
  std::vector<CallForecast> forecasts(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    try {
      MemoryBudget{budget}.admit(buffers);
      if (is_throttled && !cell.variants[i]->can_be_throttled) {
        throw Unsupported("--speeds cannot slow its messages");
      }
      if (const std::string why = cell.variants[i]->why_only_blocking();
          cell.mode != CallMode::blocking && !why.empty()) {
        throw Unsupported(why);
      }
      forecasts[i] = forecast_of(*cell.variants[i], groups, shared);
      cases[i].memory = budget.peak_of(forecasts[i].needs);
      budget.admit(forecasts[i].needs);
    } catch (const Unsupported& why) {
      cases[i].why_skipped = why.what();
    }
  }
  add_sampling_times(cases, forecasts, spec, harness_costs(spec, cell.mode, platform, buffers),
                     usual_call_of(forecasts, 2 * lower_bound(groups[0].problem,
                                                              shared.subset(groups[0].members))));
  return {std::move(cases), budget.peak()};
}

}  // namespace collbench

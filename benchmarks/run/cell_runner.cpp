#include "benchmarks/run/cell_runner.hpp"

#include <algorithm>

#include "benchmarks/predict/model_figures.hpp"
#include "benchmarks/sweep/axes.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "harness/results/rates.hpp"

namespace collbench {
namespace {

bool needs_speeds(const Cell& cell, const SamplingOptions& sampling) {
  return !sampling.model.empty() ||
         std::ranges::any_of(cell.variants, [](const Variant* one) { return one->needs.speeds; });
}

}  // namespace

CellSpec cell_spec_for(const Sweep& sweep, const Cell& cell, const RunOptions& options) {
  const SamplingOptions& sampling = options.sampling;
  CellSpec spec{
      .roots = sweep.roots(cell),
      .arrivals = sweep.arrival(cell).rows,
      .fresh_buffers = sampling.buffers == "fresh",
      .record_timelines = !options.timeline.empty(),
      .overlap = {.sleeps = sampling.computation.empty() ? is_oversubscribed()
                                                         : sampling.computation == "sleep",
                  .test_interval = parse_test_interval(sampling.test_interval)},
      .seed = options.sweep.seed};
  spec.stopping = {.samples = sampling.iterations,
                   .time_cap = from_us(sampling.max_seconds * 1e6),
                   .cycle = static_cast<int>(spec.roots.size())};
  // A simulation repeats itself: one warm call for each root and row of arrivals says it all.
  if (time_is_simulated()) {
    spec.warmup = 1;
    spec.stopping.samples =
        sampling.iterations.value_or(std::max(spec.roots.size(), spec.arrivals.size()));
  }
  spec.warmup = sampling.warmup.value_or(spec.warmup);
  return spec;
}

std::vector<CaseKey> keys_of(const Sweep& sweep, const Cell& cell,
                             const RunEnvironment& environment, const SamplingOptions& sampling) {
  CaseKey common = environment.where(sweep.speeds(cell));
  common.start = sampling.start;
  common.buffers = sampling.buffers;
  std::vector<CaseKey> keys;
  for (const Variant* variant : cell.variants) {
    keys.push_back(sweep.key(cell, *variant, common));
  }
  return keys;
}

CellRunner::CellRunner(const Communicator& ranks, RunEnvironment& environment, const Sweep& sweep,
                       const RunOptions& options)
    : ranks_{ranks},
      environment_{environment},
      sweep_{sweep},
      options_{options},
      memory_{environment.memory_budget(parse_memory_limit(options.memory_limit))},
      clock_{ranks},
      sampler_{ranks, clock_, options.sampling.start == "clock" ? Start::clock : Start::barrier} {}

void CellRunner::calibrate() {
  for (const Cell& cell : sweep_.cells()) {
    environment_.speeds_for(sweep_.speeds(cell), needs_speeds(cell, options_.sampling));
  }
}

CellResult CellRunner::run(const Cell& cell, const CellObserver& observer) {
  const CellSpeeds speeds =
      environment_.speeds_for(sweep_.speeds(cell), needs_speeds(cell, options_.sampling));
  const std::vector<CaseKey> keys = keys_of(sweep_, cell, environment_, options_.sampling);
  std::vector<Variant> variants;
  for (const Variant* variant : cell.variants) {
    variants.push_back(*variant);
  }

  CellResult result;
  CellSpec spec = cell_spec_for(sweep_, cell, options_);
  spec.memory = memory_;
  const Split& split = sweep_.split();
  const int group = split.group_of(ranks_.rank());
  spec.problem_at = [&](Rank root) {
    result.groups = sweep_.groups(cell, root);
    return result.groups[group].problem;
  };
  // A communicator of its own, so that no message of a failed variant reaches a later cell.
  const Communicator messages =
      split.is_whole() ? Communicator::duplicate(ranks_.handle()) : ranks_.split(group);
  const std::vector<Rank>& members = split.groups()[group];
  const Platform shared = with_shared_links(speeds.platform, split.groups());
  const Platform platform = split.is_whole() ? speeds.platform : shared.subset(members);
  const RunContext context{
      .communicator = messages,
      .platform = platform,
      .throttle = speeds.throttle ? std::optional{speeds.throttle->among(members)} : std::nullopt,
      .tuning = environment_.tuning(),
      .mode = cell.mode};
  Outcome outcome = sample_cell(
      spec, variants, context, sweep_.reduction(), sampler_,
      {[&](std::size_t index) { observer.on_turn(keys[index]); }, observer.on_progress});
  observer.on_measured();

  result.rows = summarise(keys, outcome.measurements);
  if (ranks_.is_first()) {
    add_model_figures(result, outcome, spec, variants, speeds, shared,
                      parse_model(options_.sampling.model));
    // No call ends before the work that it overlaps.
    for (std::size_t i = 0; i < variants.size(); ++i) {
      if (Row::Number& bound_us = result.rows[i].bound_us) {
        bound_us = std::max<double>(*bound_us, variants[i].parameters.compute.value_or(0));
      }
    }
    add_rates(result.rows, result.groups[0].problem, spec.roots.size());
  }
  result.measurements = std::move(outcome.measurements);
  return result;
}

}  // namespace collbench

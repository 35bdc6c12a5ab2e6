#include "benchmarks/commands/cell_runner.hpp"

#include <algorithm>

#include "benchmarks/commands/prediction/model_figures.hpp"

namespace collbench {
namespace {

bool needs_speeds(const Cell& cell, const SamplingOptions& sampling) {
  return !sampling.model.empty() ||
         std::ranges::any_of(cell.variants, [](const Variant* one) { return one->needs.speeds; });
}

}  // namespace

CellRunner::CellRunner(const Communicator& ranks, Surroundings& surroundings, const Sweep& sweep,
                       const SamplingOptions& sampling, std::uint64_t seed, bool record_timelines)
    : ranks_{ranks},
      surroundings_{surroundings},
      sweep_{sweep},
      sampling_{sampling},
      seed_{seed},
      record_timelines_{record_timelines},
      clock_{ranks},
      sampler_{ranks, clock_, sampling.start == "clock" ? Start::clock : Start::barrier} {}

void CellRunner::calibrate() {
  for (const Cell& cell : sweep_.cells()) {
    surroundings_.speeds_for(sweep_.speeds(cell), needs_speeds(cell, sampling_));
  }
}

Contest CellRunner::contest_for(const Cell& cell) const {
  Contest contest{.roots = sweep_.roots(cell),
                  .arrivals = sweep_.arrival(cell).rows,
                  .fresh_buffers = sampling_.buffers == "fresh",
                  .record_timelines = record_timelines_,
                  .seed = seed_};
  contest.stopping = {.samples = sampling_.iterations,
                      .time_cap = from_us(sampling_.max_seconds * 1e6),
                      .cycle = static_cast<int>(contest.roots.size())};
  // A simulation repeats itself: one warm call for each root and row of arrivals says it all.
  if (time_is_simulated()) {
    contest.warmup = 1;
    contest.stopping.samples =
        sampling_.iterations.value_or(std::max(contest.roots.size(), contest.arrivals.size()));
  }
  contest.warmup = sampling_.warmup.value_or(contest.warmup);
  return contest;
}

CellResult CellRunner::run(const Cell& cell, const CellObserver& observer) {
  const CellSpeeds speeds =
      surroundings_.speeds_for(sweep_.speeds(cell), needs_speeds(cell, sampling_));
  CaseKey common = surroundings_.where(speeds);
  common.start = sampling_.start;
  common.buffers = sampling_.buffers;
  std::vector<Variant> variants;
  std::vector<CaseKey> keys;
  for (const Variant* variant : cell.variants) {
    variants.push_back(*variant);
    keys.push_back(sweep_.key(cell, *variant, common));
  }

  CellResult result;
  Contest contest = contest_for(cell);
  contest.problem_at = [&](Rank root) { return result.problem = sweep_.problem(cell, root); };
  // A communicator of its own, so that no message of a failed variant reaches a later cell.
  const Communicator messages = Communicator::duplicate(ranks_.handle());
  Outcome outcome = hold_tournament(
      contest, variants, {messages, speeds.platform, speeds.throttle, surroundings_.tuning()},
      sweep_.reduction(), sampler_,
      {[&](std::size_t index) { observer.on_turn(keys[index]); }, observer.on_progress});

  result.rows = summarise(keys, outcome.measurements);
  if (ranks_.is_first()) {
    add_model_figures(result, outcome, contest, speeds, parse_model(sampling_.model));
  }
  result.measurements = std::move(outcome.measurements);
  return result;
}

}  // namespace collbench

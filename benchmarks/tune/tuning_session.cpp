#include "benchmarks/tune/tuning_session.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {

TuningSession::TuningSession(const Communicator& ranks, const Tuning& tuning,
                             const Reduction& reduction, std::uint64_t seed,
                             Clock::time_point deadline)
    : ranks_{ranks},
      tuning_{tuning},
      reduction_{reduction},
      seed_{seed},
      deadline_{deadline},
      clock_{ranks},
      sampler_{ranks, clock_, Start::clock} {}

Results TuningSession::measure(const Problem& problem, const std::vector<std::string>& names,
                               std::optional<int> calls, Time time_cap, int calls_back_to_back) {
  std::vector<Variant> variants;
  for (const std::string& name : names) {
    variants.push_back(find_variant(problem.collective, name));
  }
  CellSpec spec{.problem_at = [&](Rank /*root*/) { return problem; },
                .roots = {problem.root},
                .stopping = {.samples = calls, .time_cap = time_cap},
                // Calls that are taken only a few times are too long for a cold start to show.
                .warmup = calls ? *calls / 8 : 1,
                .calls_back_to_back = calls_back_to_back,
                .seed = seed_++};
  // A simulation repeats itself: one warm call says it all.
  if (time_is_simulated()) {
    spec.stopping.samples = 1;
    spec.warmup = 1;
  }
  const Time left_before = time_left();
  const Communicator messages = Communicator::duplicate(ranks_.handle());
  const RunContext context{messages, tuning_.platform, std::nullopt, &tuning_};
  Outcome outcome = sample_cell(spec, variants, context, reduction_, sampler_);

  Time outside_calls = left_before - time_left();
  int calls_made = 0;
  Results results;
  for (std::size_t i = 0; i < names.size(); ++i) {
    Measurement& measurement = outcome.measurements[i];
    for (const double time_us : measurement.all_us()) {
      outside_calls -= time_is_simulated() ? Time{} : from_us(time_us);
      ++calls_made;
    }
    if (measurement.is_ok()) {
      results[names[i]] = std::move(measurement);
    } else if (measurement.status != Status::skipped) {
      faults_.push_back(fmt::format("{} {} {}: {}: {}", name_of(problem.collective),
                                    format_bytes(problem.bytes), names[i],
                                    name_of(measurement.status), measurement.reason));
    }
  }
  if (calls && calls_made > 0 && calls_back_to_back == 1) {
    overhead_ = std::max(outside_calls / calls_made, Time{1});
  }
  return results;
}

Time TuningSession::cost_of(int calls, Time each) const {
  return calls * (overhead_ + (time_is_simulated() ? Time{} : each));
}

}  // namespace collbench

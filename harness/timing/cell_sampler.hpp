#pragma once

#include <functional>
#include <vector>

#include "collectives/model/predictor/message.hpp"
#include "collectives/selection/variants.hpp"
#include "harness/supervision/memory_budget.hpp"
#include "harness/timing/measurement.hpp"
#include "harness/timing/overlap.hpp"
#include "harness/timing/stopping_rule.hpp"
#include "harness/validation/reduction.hpp"

namespace collbench {

// What the variants of a cell compete on. The same on all ranks.
struct CellSpec {
  // Of this rank's group, with all counts; each variant is given only what its rank would know in
  // an application.
  std::function<Problem(Rank root)> problem_at;
  // Taken in turn, one a round.
  std::vector<Rank> roots = {0};
  // How late each rank arrives; the samples take the rows in turn. Empty: together.
  std::vector<std::vector<Time>> arrivals;
  StoppingRule stopping;
  int warmup = 3;
  // A sample times so many calls, with nothing between them. Not for a reduction in place.
  int calls_back_to_back = 1;
  // Rewrite the buffers before every call, so that none is resent from cache.
  bool fresh_buffers = true;
  // Make one more call of each schedule, to note when its messages travel.
  bool record_timelines = false;
  // For the non-blocking mode.
  OverlapSettings overlap;
  // With nothing entered yet. Variants that do not fit are skipped.
  std::optional<MemoryBudget> memory;
  std::uint64_t seed = 1;
};

struct Observer {
  std::function<void(std::size_t variant)> on_turn = [](std::size_t) {};
  std::function<void(double done)> on_progress = [](double) {};
};

struct Outcome {
  // These have an entry for each variant.
  std::vector<Measurement> measurements;
  // For the last root.
  std::vector<std::optional<Plan>> plans;
  std::vector<std::vector<Message>> timelines;
};

// Collective. Lets the variants take turns in short shuffled rounds, so that drift hits all
// alike, and checks the last call of every turn. The context's communicator may be one of several
// that divide the sampler's ranks, and then a sample lasts until all of them are done.
Outcome sample_cell(const CellSpec& spec, const std::vector<Variant>& variants,
                    const RunContext& context, const Reduction& reduction, Sampler& sampler,
                    const Observer& observer = {});

}  // namespace collbench

#include "benchmarks/check/collective_times.hpp"

#include "collectives/model/bounds.hpp"
#include "collectives/runtime/mpi/clock.hpp"
#include "collectives/selection/automatic.hpp"
#include "harness/timing/cell_sampler.hpp"

namespace collbench {
namespace {

// Long enough for links to decide, and short although the library may take ten times as long.
constexpr std::chrono::milliseconds longest_bound{50};
constexpr Bytes largest_timed_block = MiB;
constexpr Bytes largest_timed_total = 64 * MiB;
// An alltoall has a message for every pair.
constexpr int max_ranks_for_alltoall = 64;

Problem problem_to_time(Collective collective, const Platform& platform, Bytes element_size) {
  Problem problem{.collective = collective,
                  .ranks = platform.ranks(),
                  .bytes = largest_timed_block,
                  .element_size = combines(collective) ? element_size : 1};
  // SimGrid's own gather can deadlock on longer blocks.
  if (time_is_simulated() && collective == Collective::gather) {
    problem.bytes = 32 * KiB;
  }
  while (problem.bytes > KiB && (problem.bytes * problem.ranks > largest_timed_total ||
                                 lower_bound(problem, platform) > longest_bound)) {
    problem.bytes /= 2;
  }
  return problem;
}

}  // namespace

std::vector<Collective> main_collectives(int ranks) {
  std::vector all{Collective::bcast, Collective::reduce, Collective::allreduce, Collective::gather};
  if (ranks <= max_ranks_for_alltoall) {
    all.push_back(Collective::alltoall);
  }
  return all;
}

std::optional<TimedCollective> time_collective(Collective collective, const Communicator& ranks,
                                               const Platform& platform,
                                               const Platform& for_bounds) {
  const Reduction sum{"float", "sum"};
  const Problem problem = problem_to_time(collective, platform, sum.element_size());
  const bool is_short = lower_bound(problem, platform) < longest_bound / 10;
  const CellSpec spec{.problem_at = [&](Rank /*root*/) { return problem; },
                      .stopping = {.samples = time_is_simulated() ? 1
                                              : is_short          ? 30
                                                                  : 3},
                      .warmup = time_is_simulated() ? 0 : 1};
  SyncedClock clock{ranks};
  Sampler sampler{ranks, clock, Start::clock};
  const Communicator messages = ranks.private_copy();
  const Outcome outcome = sample_cell(
      spec, {library_variant(collective), find_variant(collective, automatic_variant_name)},
      {messages, platform}, sum, sampler);
  const Measurement& native = outcome.measurements[0];
  const Measurement& ours = outcome.measurements[1];
  if (!native.is_ok() || !ours.is_ok()) {
    return std::nullopt;
  }
  const bool has_bound = platform.nodes() > 1 && platform.fits_a_tree;
  return TimedCollective{
      .collective = collective,
      .bytes = problem.bytes,
      .bound_us = has_bound ? std::optional{to_us(lower_bound(problem, for_bounds))} : std::nullopt,
      .native_us = native.median_us(),
      .ours_us = ours.median_us(),
      .variant = ours.detail.substr(0, ours.detail.find_first_of(" ,"))};
}

}  // namespace collbench

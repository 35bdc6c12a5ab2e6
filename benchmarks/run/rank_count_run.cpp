#include "benchmarks/run/rank_count_run.hpp"

#include <fmt/core.h>

#include "harness/supervision/stop_request.hpp"

namespace collbench {
namespace {

// Waiting ranks may share a core with those that measure, so they must look up seldom.
constexpr Time nap_of_waiting_rank = std::chrono::milliseconds{50};
// Calibration reports no progress, and takes long on many slow nodes.
constexpr int slack_for_calibration = 10;

}  // namespace

RankCountRun::RankCountRun(const RunOptions& options, const Communicator& world,
                           const RunEnvironment& launch, int count)
    : options_{options},
      world_{world},
      is_whole_launch_{count == world.size()},
      ranks_{is_whole_launch_ ? Communicator::duplicate(world.handle())
                              : world.split(world.rank() < count ? 0 : 1)} {
  world.agree_on_input([&] {
    if (world.rank() < count) {
      is_oversubscribed_ = detect_oversubscription(ranks_);
      environment_.emplace(ranks_, launch);
      sweep_.emplace(options.sweep, ranks_);
    }
  });
}

void RankCountRun::rejoin() const {
  if (is_whole_launch_) {
    return;
  }
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(PMPI_Ibarrier(world_.handle(), &request));
  for (int done = 0; done == 0;) {
    sleep_for(is_member() ? nap_of_waiting_rank / 50 : nap_of_waiting_rank);
    // One poll may move the barrier on by just one step.
    for (int polls = 0; polls < 16 && done == 0; ++polls) {
      check_mpi(PMPI_Test(&request, &done, MPI_STATUS_IGNORE));
    }
  }
}

std::vector<CaseKey> RankCountRun::keys(const Cell& cell) const {
  return keys_of(*sweep_, cell, *environment_, options_.sampling);
}

CellResult RankCountRun::measure(const Cell& cell, Watchdog& watchdog,
                                 const std::function<CellObserver()>& begin) {
  stop_if_wanted(ranks_);
  if (!runner_) {
    watchdog.watch(fmt::format("the calibration of {} ranks", ranks_.size()),
                   slack_for_calibration);
    set_oversubscribed(is_oversubscribed_);
    runner_.emplace(ranks_, *environment_, *sweep_, options_);
    runner_->calibrate();
  }
  const std::string title = sweep_->title(cell);
  const CellObserver outer = begin();
  watchdog.watch(title);
  return runner_->run(cell, {.on_turn =
                                 [&](const CaseKey& key) {
                                   watchdog.watch(fmt::format("{} in {}", key.variant, title));
                                   outer.on_turn(key);
                                 },
                             .on_progress = outer.on_progress,
                             .on_measured =
                                 [&] {
                                   watchdog.rest();
                                   outer.on_measured();
                                 }});
}

}  // namespace collbench

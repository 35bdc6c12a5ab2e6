#include "collectives/runtime/mpi/synced_clock.hpp"

#include <algorithm>

namespace collbench {
namespace {

using namespace std::chrono_literals;

constexpr Time shortest_period = 2ms;
// Temperature moves a quartz's rate, so even a well-known drift goes stale.
constexpr Time longest_period = 2s;

}  // namespace

// Not a default argument: callers are compiled without optimisation, and their wrapper around the
// clock would add to every sample.
SyncedClock::SyncedClock(const Communicator& ranks) : SyncedClock{ranks, collbench::now} {}

SyncedClock::SyncedClock(const Communicator& ranks, std::function<Time()> local)
    : ranks_{Communicator::duplicate(ranks.handle())}, local_{std::move(local)} {
  started_ = local_();
  // A simulation has one clock for all.
  if (!time_is_simulated()) {
    synchronise();
  }
}

void SyncedClock::refresh() {
  if (!time_is_simulated() && ranks_.broadcast(local_() >= due_)) {
    synchronise();
  }
}

Time SyncedClock::to_shared(Time local) const {
  const auto drifted = drift_ * static_cast<double>((local - latest_.local).count());
  return local + latest_.offset + Time{static_cast<std::int64_t>(drifted)};
}

Time SyncedClock::wait_until(Time deadline, MPI_Comm progress) const {
  Time time = now();
  for (; time < deadline; time = now()) {
    if (time_is_simulated()) {
      sleep_for(deadline - time);
    } else if (progress != MPI_COMM_NULL) {
      make_progress(progress);
    } else {
      relax(deadline - time);
    }
  }
  return time;
}

void SyncedClock::synchronise() {
  if (!ranks_.is_first()) {
    update(clock_tree::ask_parent(ranks_.handle(), ranks_.rank(), local_));
  }
  clock_tree::answer_children(
      ranks_.handle(), ranks_.rank(), [this] { return now(); }, latest_.error);
  error_ = ranks_.max(latest_.error);
  due_ = local_() + std::clamp(local_() - started_, shortest_period, longest_period);
}

void SyncedClock::update(const ClockOffset& measured) {
  latest_ = measured;
  if (!first_) {
    first_ = latest_;
    return;
  }
  drift_ = to_us(latest_.offset - first_->offset) / to_us(latest_.local - first_->local);
}

}  // namespace collbench

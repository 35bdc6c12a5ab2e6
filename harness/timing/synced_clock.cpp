#include "harness/timing/synced_clock.hpp"

#include <algorithm>
#include <bit>

namespace collbench {
namespace {

using namespace std::chrono_literals;

constexpr int exchanges = 24;
constexpr Time shortest_period = 2ms;
// Temperature moves a quartz's rate, so even a well-known drift goes stale.
constexpr Time longest_period = 2s;

struct Answer {
  Time time;
  Time error;
};

}  // namespace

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

// The ranks that know the time double in number with each step.
void SyncedClock::synchronise() {
  const auto rank = static_cast<unsigned>(ranks_.rank());
  if (rank > 0) {
    learn_from(static_cast<Rank>(rank - std::bit_floor(rank)));
  }
  for (unsigned step = std::bit_ceil(rank + 1); std::cmp_less(rank + step, ranks_.size());
       step *= 2) {
    teach(static_cast<Rank>(rank + step));
  }
  error_ = ranks_.max(latest_.error);
  due_ = local_() + std::clamp(local_() - started_, shortest_period, longest_period);
}

// The teacher read its clock between our question and its answer, which bounds the offset from
// both sides. The tightest bounds need not come from the same exchange.
void SyncedClock::learn_from(Rank teacher) {
  Time least = Time::min();
  Time most = Time::max();
  Answer answer{};
  const Time begun = local_();
  for (int i = 0; i < exchanges; ++i) {
    const Time asked = local_();
    check_mpi(PMPI_Sendrecv(nullptr, 0, MPI_BYTE, teacher, 0, &answer, sizeof answer, MPI_BYTE,
                            teacher, 0, ranks_.handle(), MPI_STATUS_IGNORE));
    least = std::max(least, answer.time - local_());
    most = std::min(most, answer.time - asked);
  }
  // Clocks that count from different boots do not agree this closely by chance: it is one clock.
  const bool is_same_clock = least <= 0s && 0s <= most;
  const Time half_width = (most - least) / 2;
  latest_ = {.local = begun + (local_() - begun) / 2,
             .offset = is_same_clock ? 0s : least + half_width,
             .error = std::chrono::abs(half_width) + answer.error};
  if (!first_) {
    first_ = latest_;
    return;
  }
  drift_ = to_us(latest_.offset - first_->offset) / to_us(latest_.local - first_->local);
}

void SyncedClock::teach(Rank learner) const {
  for (int i = 0; i < exchanges; ++i) {
    check_mpi(PMPI_Recv(nullptr, 0, MPI_BYTE, learner, 0, ranks_.handle(), MPI_STATUS_IGNORE));
    const Answer answer{now(), latest_.error};
    check_mpi(PMPI_Send(&answer, sizeof answer, MPI_BYTE, learner, 0, ranks_.handle()));
  }
}

}  // namespace collbench

#include "collectives/model/predictor/shared_cores.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace collbench {
namespace {

// About what Linux lets a process run before it gives the core to another.
constexpr Time time_slice = std::chrono::milliseconds{3};
// These bound the number of turns: a long computation has longer slices, and a rank that has much
// spinning to catch up on does so in longer stretches.
constexpr int max_slices = 64;
constexpr int spins_per_lag = 16;
constexpr Time shortest_poll = std::chrono::microseconds{1};

}  // namespace

SharedCores::SharedCores(const Platform& platform, std::uint64_t seed, EventQueue& events,
                         Cpus& cpus, Handler handle)
    : platform_{platform},
      events_{events},
      cpus_{cpus},
      handle_{std::move(handle)},
      random_{seed},
      processes_(platform.ranks()),
      cores_(platform.shared_cores.value_or(1)) {
  std::vector<Rank> ranks(platform.ranks());
  std::iota(ranks.begin(), ranks.end(), 0);
  random_.shuffle(ranks);
  for (std::size_t place = 0; place < ranks.size(); ++place) {
    const auto core = static_cast<int>(place % cores_.size());
    processes_[ranks[place]].core = core;
    cores_[core].ranks.push_back(ranks[place]);
  }
}

void SharedCores::hold_step(Rank rank, const Event& event) {
  processes_[rank].steps.push_back(event);
  wake(rank, event.time);
}

void SharedCores::hold_message(Rank rank, const Event& event) {
  processes_[rank].messages.push_back(event);
  wake(rank, event.time);
}

void SharedCores::compute(Rank rank, std::int32_t step, Time span, Time now) {
  processes_[rank].computations.push_back(
      {step, span, std::max(time_slice, span / max_slices), now});
  wake(rank, now);
}

void SharedCores::wake(Rank rank, Time now) {
  Core& core = cores_[processes_[rank].core];
  if (!std::exchange(core.is_played, true)) {
    for (const Rank each : core.ranks) {
      draw_deadline(processes_[each]);
    }
    events_.add(now, EventKind::turn, processes_[rank].core);
  }
}

void SharedCores::draw_deadline(Process& process) {
  process.deadline = process.used + Time{random_.below(time_slice.count())};
}

// Of a poll and the yield after it.
Time SharedCores::poll_time(Rank rank) const {
  return std::max(platform_[rank].receive_overhead, shortest_poll);
}

Time SharedCores::mean_used(const Core& core) const {
  Time sum{};
  for (const Rank rank : core.ranks) {
    sum += processes_[rank].used;
  }
  return sum / std::ssize(core.ranks);
}

bool SharedCores::is_settled(const Core& core) const {
  const Time mean = mean_used(core);
  return std::ranges::all_of(core.ranks, [&](Rank rank) {
    return processes_[rank].spins() && processes_[rank].used <= mean + poll_time(rank);
  });
}

Rank SharedCores::choose(const Core& core) const {
  const Time mean = mean_used(core);
  return std::ranges::min(core.ranks, {}, [&](Rank rank) {
    return std::pair{processes_[rank].used > mean, processes_[rank].deadline};
  });
}

void SharedCores::release(std::vector<Event>& held, Time now) {
  for (const Event& event : std::exchange(held, {})) {
    handle_({now, event.kind, event.subject});
  }
}

// Returns whether the computation ends in this slice.
bool SharedCores::run_slice(Rank rank, Time now) {
  Process& process = processes_[rank];
  Computation& computation = process.computations.front();
  const Time span = std::min(computation.left, computation.slice);
  computation.left -= span;
  cpus_.count_wait_for_core(rank, std::max(now - computation.paused, Time{}));
  computation.paused = cpus_.compute(rank, span, now, computation.left);
  if (computation.left > Time::zero()) {
    return false;
  }
  events_.add(computation.paused, EventKind::step_done, computation.step);
  process.computations.erase(process.computations.begin());
  return true;
}

void SharedCores::turn(int core_id, Time now) {
  Core& core = cores_[core_id];
  if (core.running == no_rank) {
    if (is_settled(core)) {
      core.is_played = false;
      return;
    }
    core.running = choose(core);
  }
  const Rank rank = core.running;
  Process& process = processes_[rank];
  std::optional<Time> yields_after;
  if (!process.steps.empty()) {
    release(process.steps, now);
  } else if (!process.computations.empty()) {
    yields_after = run_slice(rank, now) ? std::nullopt : std::optional{Time{}};
  } else if (!process.messages.empty()) {
    release(process.messages, now);
    yields_after = poll_time(rank);
  } else {
    yields_after = std::max(poll_time(rank), (mean_used(core) - process.used) / spins_per_lag);
  }
  const Time ends = cpus_.free_from(rank, now) + yields_after.value_or(Time{});
  process.used += ends - now;
  if (process.used >= process.deadline) {
    process.deadline = process.used + time_slice;
  }
  core.running = yields_after ? no_rank : rank;
  events_.add(ends, EventKind::turn, core_id);
}

}  // namespace collbench

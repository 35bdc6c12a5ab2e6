#include "collectives/runtime/executor.hpp"

#include <algorithm>
#include <climits>
#include <cstring>

#include "collectives/runtime/clock.hpp"
#include "collectives/runtime/combine.hpp"

namespace collbench {

Executor::Executor(Schedule schedule, const Communicator& communicator, Bytes element_size,
                   std::optional<Throttle> throttle)
    : schedule_{std::move(schedule)},
      communicator_{communicator.handle()},
      element_size_{element_size},
      throttle_{std::move(throttle)},
      followers_{schedule_},
      scratch_{new std::byte[schedule_.scratch_size]} {
  const std::size_t count = schedule_.steps.size();
  for (const Step& step : schedule_.steps) {
    if (step.after.empty()) {
      first_steps_.push_back(static_cast<StepId>(waits_for_.size()));
    }
    waits_for_.push_back(static_cast<int>(step.after.size()));
    extents_.push_back(extent_of(std::max(step.source.size, step.target.size)));
    holds_from_entry_ |= step.action == Action::hold_until;
  }
  urgent_.steps.resize(count);
  local_.steps.resize(count);
  requests_.reserve(count);
  posted_.reserve(count);
  completed_.resize(count);
  timers_.reserve(count);
}

Executor::Extent Executor::extent_of(Bytes size) {
  if (size <= INT_MAX) {
    return {static_cast<int>(size), MPI_BYTE};
  }
  MPI_Datatype type = MPI_DATATYPE_NULL;
  check_mpi(PMPI_Type_contiguous(static_cast<int>(GiB), MPI_BYTE, &type));
  const OwnedType gibibyte{type};
  const int counts[] = {static_cast<int>(size / GiB), static_cast<int>(size % GiB)};
  const MPI_Aint offsets[] = {0, size - size % GiB};
  const MPI_Datatype parts[] = {gibibyte.get(), MPI_BYTE};
  check_mpi(PMPI_Type_create_struct(2, counts, offsets, parts, &type));
  return {1, oversize_types_.emplace_back(commit(type)).get()};
}

std::byte* Executor::address(Range range) const {
  void* const buffers[] = {const_cast<void*>(call_.input), call_.output, scratch_.get()};
  return static_cast<std::byte*>(buffers[static_cast<int>(range.buffer)]) + range.offset;
}

void Executor::run(const Call& call) {
  call_ = call;
  if (holds_from_entry_) {
    entry_ = now();
  }
  unfinished_ = schedule_.steps.size();
  urgent_.head = urgent_.tail = local_.head = local_.tail = 0;
  for (const StepId id : first_steps_) {
    make_ready(id);
  }
  while (unfinished_ > 0) {
    if (!urgent_.empty()) {
      start(urgent_.pop());
    } else if (!local_.empty()) {
      start(local_.pop());
    } else {
      await();
    }
  }
}

void Executor::make_ready(StepId id) {
  const Step& step = schedule_.steps[id];
  waits_for_[id] = static_cast<int>(step.after.size());
  const bool is_local = step.action == Action::copy || step.action == Action::combine ||
                        step.action == Action::compute;
  (is_local ? local_ : urgent_).push(id);
}

void Executor::start(StepId id) {
  const Step& step = schedule_.steps[id];
  if (!times_.empty()) {
    times_[id].start = now();
  }
  switch (step.action) {
    case Action::hold_until:
      return set_timer(entry_ + step.delay, id);
    case Action::hold_for:
      return set_timer(now() + step.delay, id);
    case Action::compute:
      spin_until(now() + step.delay);
      return finish(id);
    case Action::copy:
    case Action::combine:
      return work_locally(id);
    case Action::send:
    case Action::receive:
      break;
  }
  if (throttle_) {
    return step.action == Action::send
               ? set_timer(throttle_->send_posted(step.source.size, now()), id)
               : post(id);
  }
  const bool nothing_else = urgent_.empty() && local_.empty() && posted_.empty() && timers_.empty();
  return nothing_else ? transfer_blocking(id) : post(id);
}

void Executor::work_locally(StepId id) {
  const Step& step = schedule_.steps[id];
  if (step.action == Action::copy) {
    std::memcpy(address(step.target), address(step.source), step.target.size);
    return finish(id);
  }
  const Time done = throttle_ ? throttle_->combine_done(step.target.size, now()) : Time{};
  combine(address(step.source), address(step.target), step.target.size, element_size_, call_);
  return throttle_ ? set_timer(done, id) : finish(id);
}

// MPI's blocking calls skip making a request.
void Executor::transfer_blocking(StepId id) {
  const Step& step = schedule_.steps[id];
  const auto [count, type] = extents_[id];
  if (step.action == Action::receive) {
    check_mpi(PMPI_Recv(address(step.target), count, type, step.peer, step.tag, communicator_,
                        MPI_STATUS_IGNORE));
  } else {
    const auto send = step.synchronous ? PMPI_Ssend : PMPI_Send;
    check_mpi(send(address(step.source), count, type, step.peer, step.tag, communicator_));
  }
  finish(id);
}

void Executor::post(StepId id) {
  const Step& step = schedule_.steps[id];
  const auto [count, type] = extents_[id];
  MPI_Request* const request = &requests_.emplace_back();
  posted_.push_back(id);
  if (step.action == Action::receive) {
    check_mpi(
        PMPI_Irecv(address(step.target), count, type, step.peer, step.tag, communicator_, request));
  } else {
    const auto send = step.synchronous ? PMPI_Issend : PMPI_Isend;
    check_mpi(send(address(step.source), count, type, step.peer, step.tag, communicator_, request));
  }
}

void Executor::set_timer(Time deadline, StepId id) {
  timers_.push_back({deadline, id});
  std::ranges::push_heap(timers_, std::greater{});
}

void Executor::await() {
  if (timers_.empty()) {
    collect(/*blocking=*/true);
    return;
  }
  const auto [deadline, id] = timers_.front();
  const Time remaining = deadline - now();
  if (remaining > Time::zero()) {
    if (posted_.empty()) {
      make_progress(communicator_);
    } else if (collect(/*blocking=*/false)) {
      return;
    }
    return relax(remaining);
  }
  std::ranges::pop_heap(timers_, std::greater{});
  timers_.pop_back();
  return schedule_.steps[id].action == Action::send ? post(id) : finish(id);
}

bool Executor::collect(bool blocking) {
  const auto posted = static_cast<int>(posted_.size());
  // When all that is left is in flight, nothing can start before the end.
  if (blocking && posted_.size() == unfinished_ && !throttle_ && times_.empty()) {
    check_mpi(PMPI_Waitall(posted, requests_.data(), MPI_STATUSES_IGNORE));
    for (const StepId id : posted_) {
      finish(id);
    }
    requests_.clear();
    posted_.clear();
    return true;
  }
  int count = 0;
  const auto poll = blocking ? PMPI_Waitsome : PMPI_Testsome;
  check_mpi(poll(posted, requests_.data(), &count, completed_.data(), MPI_STATUSES_IGNORE));
  for (int i = 0; i < count; ++i) {
    const StepId id = std::exchange(posted_[completed_[i]], no_step);
    const Step& step = schedule_.steps[id];
    if (throttle_ && step.action == Action::receive) {
      set_timer(throttle_->receive_done(step.target.size, step.peer, now()), id);
    } else {
      finish(id);
    }
  }
  if (count == 0) {
    return false;
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < posted_.size(); ++i) {
    if (posted_[i] != no_step) {
      requests_[kept] = requests_[i];
      posted_[kept++] = posted_[i];
    }
  }
  requests_.resize(kept);
  posted_.resize(kept);
  return true;
}

void Executor::finish(StepId id) {
  if (!times_.empty()) {
    times_[id].end = now();
  }
  --unfinished_;
  followers_.each_of(id, [&](StepId follower) {
    if (--waits_for_[follower] == 0) {
      make_ready(follower);
    }
  });
}

}  // namespace collbench

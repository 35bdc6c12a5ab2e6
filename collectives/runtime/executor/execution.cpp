#include "collectives/runtime/executor/execution.hpp"

#include <algorithm>
#include <cstring>

#include "collectives/runtime/executor/combine.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {

Execution::Execution(std::shared_ptr<const CompiledSchedule> compiled, Workspace::Source scratch,
                     std::optional<Throttle> throttle)
    : compiled_{std::move(compiled)},
      steps_{schedule().steps.data()},
      envelopes_{compiled_->envelopes.data()},
      communicator_{compiled_->messages->handle()},
      workspace_{scratch},
      throttle_{std::move(throttle)} {
  const std::size_t count = schedule().steps.size();
  for (const Step& step : schedule().steps) {
    waits_for_.push_back(static_cast<int>(step.after.size()));
  }
  urgent_.steps.resize(count);
  local_.steps.resize(count);
  requests_.reserve(count);
  posted_.reserve(count);
  completed_.resize(count);
  timers_.reserve(count);
  if (scratch == Workspace::Source::own) {
    workspace_.acquire(schedule().scratch_size);
  }
}

void Execution::begin(const Call& call, int lane) {
  call_ = call;
  scratch_ = workspace_.acquire(schedule().scratch_size);
  tag_offset_ = lane * tags_per_lane;
  if (compiled_->holds_from_entry) {
    entry_ = now();
  }
  unfinished_ = waits_for_.size();
  urgent_.head = urgent_.tail = local_.head = local_.tail = 0;
  for (const StepId id : compiled_->first_steps) {
    make_ready(id);
  }
}

inline bool Execution::start_next_step() {
  Queue& queue = urgent_.empty() ? local_ : urgent_;
  if (queue.empty()) {
    return false;
  }
  start_step(queue.pop());
  return true;
}

void Execution::run_to_end() {
  may_block_ = true;
  while (unfinished_ > 0) {
    if (!start_next_step()) {
      await();
    }
  }
  workspace_.release();
}

bool Execution::advance() {
  may_block_ = false;
  // Open MPI's Testsome moves messages only when it finds none done, and they show in the next
  // call. Where ranks share cores it also gives the core away then, so it gets one such turn.
  bool may_poll = true;
  const auto poll = [&] {
    if (collect(/*blocking=*/false)) {
      return true;
    }
    may_poll = !is_oversubscribed();
    return collect(/*blocking=*/false);
  };
  while (unfinished_ > 0) {
    if (!start_next_step() && (timers_.empty() || fire_timer() > Time::zero()) &&
        (posted_.empty() || !may_poll || !poll())) {
      return false;
    }
  }
  workspace_.release();
  return true;
}

std::byte* Execution::address(Range range) const {
  void* const buffers[] = {const_cast<void*>(call_.input), call_.output, scratch_};
  return static_cast<std::byte*>(buffers[static_cast<int>(range.buffer)]) + range.offset;
}

void Execution::make_ready(StepId id) {
  const Step& step = steps_[id];
  waits_for_[id] = static_cast<int>(step.after.size());
  const bool is_local = step.action == Action::copy || step.action == Action::combine ||
                        step.action == Action::compute;
  (is_local ? local_ : urgent_).push(id);
}

void Execution::start_step(StepId id) {
  const Step& step = steps_[id];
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
  return may_block_ && nothing_else ? transfer_blocking(id) : post(id);
}

void Execution::work_locally(StepId id) {
  const Step& step = steps_[id];
  if (step.action == Action::copy) {
    std::memcpy(address(step.target), address(step.source), step.target.size);
    return finish(id);
  }
  const Time done = throttle_ ? throttle_->combine_done(step.target.size, now()) : Time{};
  combine(address(step.source), address(step.target), step.target.size, compiled_->element_size,
          call_);
  return throttle_ ? set_timer(done, id) : finish(id);
}

// MPI's blocking calls skip making a request.
void Execution::transfer_blocking(StepId id) {
  const Step& step = steps_[id];
  const auto [count, type, peer, first_tag] = envelopes_[id];
  const int tag = first_tag + tag_offset_;
  if (step.action == Action::receive) {
    check_mpi(
        PMPI_Recv(address(step.target), count, type, peer, tag, communicator_, MPI_STATUS_IGNORE));
  } else {
    const auto send = step.synchronous ? PMPI_Ssend : PMPI_Send;
    check_mpi(send(address(step.source), count, type, peer, tag, communicator_));
  }
  finish(id);
}

void Execution::post(StepId id) {
  const Step& step = steps_[id];
  const auto [count, type, peer, first_tag] = envelopes_[id];
  const int tag = first_tag + tag_offset_;
  MPI_Request* const request = &requests_.emplace_back();
  posted_.push_back(id);
  if (step.action == Action::receive) {
    check_mpi(PMPI_Irecv(address(step.target), count, type, peer, tag, communicator_, request));
  } else {
    const auto send = step.synchronous ? PMPI_Issend : PMPI_Isend;
    check_mpi(send(address(step.source), count, type, peer, tag, communicator_, request));
  }
}

void Execution::set_timer(Time deadline, StepId id) {
  timers_.push_back({deadline, id});
  std::ranges::push_heap(timers_, std::greater{});
}

Time Execution::fire_timer() {
  const auto [deadline, id] = timers_.front();
  const Time remaining = deadline - now();
  if (remaining <= Time::zero()) {
    std::ranges::pop_heap(timers_, std::greater{});
    timers_.pop_back();
    steps_[id].action == Action::send ? post(id) : finish(id);
  }
  return remaining;
}

void Execution::await() {
  if (timers_.empty()) {
    collect(/*blocking=*/true);
    return;
  }
  const Time remaining = fire_timer();
  if (remaining <= Time::zero()) {
    return;
  }
  if (posted_.empty()) {
    make_progress(communicator_);
  } else if (collect(/*blocking=*/false)) {
    return;
  }
  relax(remaining);
}

bool Execution::collect(bool blocking) {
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
    const Step& step = steps_[id];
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

void Execution::finish(StepId id) {
  if (!times_.empty()) {
    times_[id].end = now();
  }
  --unfinished_;
  compiled_->dependents.each_of(id, [&](StepId dependent) {
    if (--waits_for_[dependent] == 0) {
      make_ready(dependent);
    }
  });
}

}  // namespace collbench

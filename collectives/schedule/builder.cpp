#include "collectives/schedule/builder.hpp"

#include <algorithm>
#include <utility>

namespace collbench {
namespace {

constexpr Bytes cache_line = 64;

}  // namespace

Builder::Builder(const Problem& problem, Rank rank)
    : problem_{problem}, rank_{rank}, must_save_input_{problem.is_in_place(rank)} {}

Range Builder::unsaved_input() {
  if (std::exchange(must_save_input_, false)) {
    input_ = problem_.input_in_output(rank_);
  }
  return input_.buffer == Buffer::output ? input_ : input();
}

void Builder::save_input() {
  input_ = scratch(problem_.input_size(rank_));
  copy(problem_.input_in_output(rank_), input_);
}

Range Builder::scratch(Bytes size) {
  const Range reserved{Buffer::scratch, schedule_.scratch_size, size};
  schedule_.scratch_size += divide_up(size, cache_line) * cache_line;
  return reserved;
}

StepId Builder::send(Rank peer, Range data, After after) {
  return add({.action = Action::send,
              .peer = peer,
              .tag = sends_to_[peer]++,
              .source = data,
              .after = std::move(after)});
}

StepId Builder::send_synchronously(Rank peer, Range data, After after) {
  const StepId step = send(peer, data, std::move(after));
  schedule_.steps[step].synchronous = true;
  return step;
}

StepId Builder::receive(Rank peer, Range data, After after) {
  return add({.action = Action::receive,
              .peer = peer,
              .tag = receives_from_[peer]++,
              .target = data,
              .after = std::move(after)});
}

StepId Builder::combine(Range left, Range right, After after) {
  if (right.size == 0) {
    return no_step;
  }
  return add(
      {.action = Action::combine, .source = left, .target = right, .after = std::move(after)});
}

StepId Builder::copy(Range from, Range to, After after) {
  if (to.size == 0 || from == to) {
    return no_step;
  }
  return add({.action = Action::copy, .source = from, .target = to, .after = std::move(after)});
}

StepId Builder::hold_until(Time since_entry, After after) {
  return add({.action = Action::hold_until, .delay = since_entry, .after = std::move(after)});
}

StepId Builder::hold_for(Time span, After after) {
  return add({.action = Action::hold_for, .delay = span, .after = std::move(after)});
}

StepId Builder::compute(Time span, After after) {
  return add({.action = Action::compute, .delay = span, .after = std::move(after)});
}

StepId Builder::add(Step step) {
  if (std::exchange(must_save_input_, false)) {
    save_input();
  }
  const auto id = static_cast<StepId>(schedule_.steps.size());
  if (step.source.buffer == Buffer::input) {
    step.source = input_.slice(step.source.offset, step.source.size);
  }
  const auto hazards = [&](Range range) -> Hazards& {
    return range.buffer == Buffer::output ? output_hazards_ : scratch_hazards_;
  };
  // Nothing writes the input, so reading it never has to wait.
  if (step.source.size > 0 && step.source.buffer != Buffer::input) {
    hazards(step.source).read(id, step.source, step.after);
  }
  if (step.target.size > 0) {
    hazards(step.target).write(id, step.target, step.after);
  }
  std::erase_if(step.after, [&](StepId other) { return other == no_step || other == id; });
  std::ranges::sort(step.after);
  step.after.erase(std::unique(step.after.begin(), step.after.end()), step.after.end());
  schedule_.steps.push_back(std::move(step));
  return id;
}

}  // namespace collbench

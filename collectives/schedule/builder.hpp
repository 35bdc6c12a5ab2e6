#pragma once

#include <map>
#include <vector>

#include "collectives/schedule/hazards.hpp"
#include "collectives/schedule/problem.hpp"

namespace collbench {

// Builds one rank's schedule from what reads like a sequential program.
//
// A step waits for the earlier steps whose data it reads or overwrites, and for nothing else:
// an algorithm names further steps in `after` only to pace itself (no_step is ignored there).
// The n-th send built for a peer meets the n-th receive that the peer builds for this rank.
// In a call in place it first saves the input, so an algorithm need not know of such calls.
class Builder {
 public:
  using After = std::vector<StepId>;

  Builder(const Problem& problem, Rank rank);

  const Problem& problem() const { return problem_; }
  Rank rank() const { return rank_; }
  Range input() const { return problem_.whole_input(rank_); }
  Range output() const { return problem_.whole_output(rank_); }
  // Instead of input(), and before the first step. In place it is part of the output, and nothing
  // is saved: the algorithm must be done with each byte before it writes there.
  Range unsaved_input();
  // Reserves a new range, aligned for any element type.
  Range scratch(Bytes size);

  StepId send(Rank peer, Range data, After after = {});
  StepId send_synchronously(Rank peer, Range data, After after = {});
  StepId receive(Rank peer, Range data, After after = {});
  StepId send_token(Rank peer, After after = {}) { return send(peer, {}, std::move(after)); }
  StepId receive_token(Rank peer, After after = {}) { return receive(peer, {}, std::move(after)); }

  // right = left op right. Like copy, it adds no step for an empty range and returns no_step.
  StepId combine(Range left, Range right, After after = {});
  StepId copy(Range from, Range to, After after = {});

  StepId hold_until(Time since_entry, After after = {});
  StepId hold_for(Time span, After after);
  // Keeps the rank busy outside MPI, while the messages that it has started are in flight.
  StepId compute(Time span, After after = {});

  Schedule finish() && { return std::move(schedule_); }

 private:
  StepId add(Step step);
  void save_input();

  const Problem& problem_;
  Rank rank_;
  Schedule schedule_;
  Hazards output_hazards_;
  Hazards scratch_hazards_;
  std::map<Rank, int> sends_to_;
  std::map<Rank, int> receives_from_;
  // Stands in for the input buffer of an in-place call.
  Range input_ = {Buffer::input};
  bool must_save_input_;
};

// Keeps at most `width` steps in flight:  window.add(builder.send(peer, data, {window.oldest()}))
class Window {
 public:
  explicit Window(std::int64_t width) : width_{static_cast<std::size_t>(width)} {}

  StepId oldest() const { return steps_.size() < width_ ? no_step : *(steps_.end() - width_); }
  void add(StepId step) { steps_.push_back(step); }

 private:
  std::size_t width_;
  std::vector<StepId> steps_;
};

}  // namespace collbench

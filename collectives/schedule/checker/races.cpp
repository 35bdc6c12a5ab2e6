#include <fmt/core.h>

#include <algorithm>

#include "collectives/schedule/checker/stages.hpp"

// This does not use Hazards, so that a mistake there cannot hide itself.
namespace collbench::checker {
namespace {

// The steps that one step waits for, directly or not. They are found latest first and only as far
// back as is asked, which is seldom beyond its own `after`.
class Ancestors {
 public:
  explicit Ancestors(const Schedule& schedule)
      : schedule_{schedule}, found_for_(schedule.steps.size(), no_step) {}

  void start_from(StepId step) {
    step_ = step;
    unexplored_.clear();
    explore(step);
  }

  bool contain(StepId earlier) {
    while (found_for_[earlier] != step_ && !unexplored_.empty() && unexplored_.front() > earlier) {
      std::ranges::pop_heap(unexplored_);
      const StepId latest = unexplored_.back();
      unexplored_.pop_back();
      explore(latest);
    }
    return found_for_[earlier] == step_;
  }

 private:
  void explore(StepId step) {
    for (const StepId earlier : schedule_.steps[step].after) {
      if (found_for_[earlier] != step_) {
        found_for_[earlier] = step_;
        unexplored_.push_back(earlier);
        std::ranges::push_heap(unexplored_);
      }
    }
  }

  const Schedule& schedule_;
  StepId step_ = no_step;
  std::vector<StepId> found_for_;
  std::vector<StepId> unexplored_;
};

struct Users {
  StepId writer = no_step;
  std::vector<StepId> readers;
};

}  // namespace

void check_races(Rank rank, const Schedule& schedule) {
  ByteMap<Users> output;
  ByteMap<Users> scratch;
  const auto users_of = [&](Range range) -> ByteMap<Users>& {
    return range.buffer == Buffer::output ? output : scratch;
  };
  Ancestors ancestors{schedule};
  for (StepId id = 0; id < std::ssize(schedule.steps); ++id) {
    ancestors.start_from(id);
    const auto require_after = [&](StepId other, Range part) {
      if (other != no_step && !ancestors.contain(other)) {
        throw fault_at(
            rank, schedule, id,
            fmt::format("races with {} on {}", describe(schedule, other), describe(part)));
      }
    };
    if (const Range read = range_read(schedule.steps[id]); read.buffer != Buffer::input) {
      users_of(read).each_in(read, [&](Range part, Users& users) {
        require_after(users.writer, part);
        users.readers.push_back(id);
      });
    }
    const Range written = range_written(schedule.steps[id]);
    users_of(written).each_in(written, [&](Range part, const Users& users) {
      // Readers are known to follow the writer.
      require_after(users.readers.empty() ? users.writer : no_step, part);
      for (const StepId reader : users.readers) {
        require_after(reader, part);
      }
    });
    users_of(written).assign(written, {id, {}});
  }
}

}  // namespace collbench::checker

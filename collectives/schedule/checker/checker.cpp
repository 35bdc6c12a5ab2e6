#include "collectives/schedule/checker/checker.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/schedule/checker/memory.hpp"

namespace collbench {
namespace checker {
namespace {

// Runs all schedules, with every send synchronous. One order of steps stands for all: without
// races and wildcards they give the same data, and a step that can start stays able to.
class SymbolicRun {
 public:
  SymbolicRun(const std::vector<Schedule>& schedules, Memory& memory)
      : schedules_{schedules}, memory_{memory}, partners_{match_messages(schedules)} {
    for (Rank rank = 0; rank < std::ssize(schedules); ++rank) {
      dependents_.emplace_back(schedules[rank]);
      std::vector<Progress>& progress = progress_.emplace_back();
      for (const Step& step : schedules[rank].steps) {
        if (step.after.empty()) {
          ready_.push_back({rank, static_cast<StepId>(progress.size())});
        }
        progress.push_back({.unmet = step.after.size()});
      }
    }
  }

  void run() {
    for (std::size_t next = 0; next < ready_.size(); ++next) {
      start(ready_[next]);
    }
    for (const Place place : ready_) {
      if (!progress(place).done) {
        throw deadlock_behind(place);
      }
    }
  }

  const Partners& partners() const { return partners_; }
  const std::vector<Place>& finished() const { return finished_; }

 private:
  struct Progress {
    std::size_t unmet = 0;
    bool started = false;
    bool done = false;
    bool suspected = false;
  };

  const Step& step(Place place) const { return schedules_[place.rank].steps[place.id]; }
  Progress& progress(Place place) { return progress_[place.rank][place.id]; }
  Place partner(Place place) const { return {step(place).peer, partners_[place.rank][place.id]}; }

  void start(Place place) {
    progress(place).started = true;
    const Action action = step(place).action;
    if (action == Action::send || action == Action::receive) {
      const Place other = partner(place);
      if (!progress(other).started) {
        return;
      }
      const auto [send, receive] =
          action == Action::send ? std::pair{place, other} : std::pair{other, place};
      memory_.move(send.rank, send.id, receive.rank, receive.id);
      finish(other);
    } else if (action == Action::copy) {
      memory_.move(place.rank, place.id, place.rank, place.id);
    } else if (action == Action::combine) {
      memory_.combine(place.rank, place.id);
    }
    finish(place);
  }

  void finish(Place place) {
    progress(place).done = true;
    finished_.push_back(place);
    dependents_[place.rank].each_of(place.id, [&](StepId dependent) {
      if (--progress({place.rank, dependent}).unmet == 0) {
        ready_.push_back({place.rank, dependent});
      }
    });
  }

  // The started message that keeps this step from starting.
  Place obstacle(Place place) {
    while (!progress(place).started) {
      place.id = *std::ranges::find_if(step(place).after, [&](StepId earlier) {
        return !progress({place.rank, earlier}).done;
      });
    }
    return place;
  }

  // Follows who waits for whom until that closes a cycle: the cause rather than a victim.
  Fault deadlock_behind(Place stuck) {
    while (!progress(stuck).suspected) {
      progress(stuck).suspected = true;
      stuck = obstacle(partner(stuck));
    }
    const Place other = partner(stuck);
    return fault_at(
        stuck.rank, schedules_[stuck.rank], stuck.id,
        fmt::format("deadlocks if sends are synchronous: rank {} starts step {} only "
                    "after {}",
                    other.rank, other.id, describe(schedules_[other.rank], obstacle(other).id)));
  }

  const std::vector<Schedule>& schedules_;
  Memory& memory_;
  Partners partners_;
  std::vector<Dependents> dependents_;
  std::vector<std::vector<Progress>> progress_;
  std::vector<Place> ready_;
  std::vector<Place> finished_;
};

void check(const Problem& problem, const std::vector<Schedule>& schedules, Budget budget) {
  if (std::ssize(schedules) != problem.ranks) {
    throw Fault{
        fmt::format("there are {} schedules for {} ranks", schedules.size(), problem.ranks)};
  }
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    check_form(problem, rank, schedules[rank]);
    check_races(rank, schedules[rank]);
  }
  Memory memory{problem, schedules, budget};
  SymbolicRun symbolic_run{schedules, memory};
  symbolic_run.run();
  if (!has_size(problem.collective)) {
    check_barrier(schedules, symbolic_run.partners(), symbolic_run.finished(), budget);
  }
  check_results(problem, schedules, memory);
}

}  // namespace
}  // namespace checker

std::optional<std::string> find_fault(const Problem& problem,
                                      const std::vector<Schedule>& schedules,
                                      std::size_t max_pieces) {
  try {
    checker::check(problem, schedules, checker::Budget{max_pieces});
  } catch (const checker::Fault& fault) {
    return fault.what();
  }
  return std::nullopt;
}

}  // namespace collbench

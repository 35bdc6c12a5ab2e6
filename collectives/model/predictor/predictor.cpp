#include "collectives/model/predictor/predictor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/model/predictor/shared_cores.hpp"
#include "collectives/model/predictor/transport.hpp"

namespace collbench {
namespace {

using Index = StepGraph::Index;

// Starts each step once those before it are done. Messages are the Transport's.
class Simulation {
 public:
  Simulation(StepGraph::Draft steps, const Platform& platform, const PredictOptions& options)
      : platform_{platform},
        options_{options},
        graph_{std::move(steps)},
        cpus_{platform.ranks()},
        transport_{graph_, platform, options, events_, cpus_},
        waits_for_{graph_.predecessor_counts()},
        prediction_{.rank_finish = std::vector<Time>(platform.ranks()),
                    .step_ends = std::vector<Time>(options.record_step_ends ? graph_.size() : 0)} {
    if (options.turn_seed && platform.shares_cores()) {
      cores_.emplace(platform, *options.turn_seed, events_, cpus_,
                     [this](const Event& event) { handle(event); });
    }
  }

  Prediction run() && {
    for (Rank rank = 0; rank < platform_.ranks(); ++rank) {
      if (entry_of(rank) < Time::zero()) {
        throw std::logic_error(fmt::format("rank {} enters before time 0", rank));
      }
      events_.add(entry_of(rank), EventKind::entry, rank);
    }
    while (!events_.empty()) {
      const Event event = events_.take_earliest();
      cores_ ? handle_in_turn(*cores_, event) : handle(event);
    }
    if (steps_done_ < graph_.size()) {
      throw Deadlock{fmt::format("the schedules deadlock after {} of their {} steps", steps_done_,
                                 graph_.size()),
                     first_steps_undone()};
    }
    prediction_.rank_cpu = cpus_.use();
    prediction_.overflows_a_queue = transport_.overflows_a_queue();
    return std::move(prediction_);
  }

 private:
  static constexpr std::int32_t is_done = -1;

  Time entry_of(Rank rank) const {
    return options_.entries.empty() ? Time::zero() : options_.entries.at(rank);
  }

  void done_at(Time time, Index index) { events_.add(time, EventKind::step_done, index); }

  void handle(const Event& event) {
    if (event.kind == EventKind::step_done) {
      finish(event.subject, event.time);
    } else if (event.kind == EventKind::entry) {
      enter(event.subject, event.time);
    } else {
      transport_.handle(event);
    }
  }

  void handle_in_turn(SharedCores& cores, const Event& event) {
    if (event.kind == EventKind::turn) {
      cores.turn(event.subject, event.time);
    } else if (event.kind == EventKind::step_done) {
      cores.hold_step(graph_.rank(event.subject), event);
    } else if (event.kind == EventKind::entry) {
      cores.hold_step(event.subject, event);
    } else if (const Rank reader = transport_.reader_of(event); reader != no_rank) {
      cores.hold_message(reader, event);
    } else {
      transport_.handle(event);
    }
  }

  void enter(Rank rank, Time now) {
    prediction_.rank_finish[rank] = now;
    prediction_.finish = now;
    for (Index index = graph_.first_of(rank); index < graph_.first_of(rank + 1); ++index) {
      if (waits_for_[index] == 0) {
        start(index, now);
      }
    }
  }

  void start(Index index, Time now) {
    const StepGraph::Vertex& step = graph_.step(index);
    const Rank rank = step.rank;
    const auto work_at = [&](Rate rate) {
      done_at(cpus_.work(rank, rate.time_for(step.size), now), index);
    };
    switch (step.action) {
      case Action::send:
        return transport_.start_send(index, now);
      case Action::receive:
        return transport_.start_receive(index, now);
      case Action::combine:
        return work_at(platform_[rank].combine);
      case Action::copy:
        return work_at(platform_.within_node.rate);
      case Action::compute:
        return cores_ ? cores_->compute(rank, index, step.delay, now)
                      : done_at(cpus_.compute(rank, step.delay, now), index);
      case Action::hold_until:
        return done_at(std::max(now, entry_of(rank) + step.delay), index);
      case Action::hold_for:
        return done_at(now + std::max(step.delay, Time::zero()), index);
    }
  }

  void finish(Index index, Time now) {
    ++steps_done_;
    waits_for_[index] = is_done;
    prediction_.rank_finish[graph_.rank(index)] = now;
    prediction_.finish = now;
    if (options_.record_step_ends) {
      prediction_.step_ends[index] = now;
    }
    if (options_.record_messages && graph_.step(index).action == Action::receive) {
      const Index send = graph_.counterpart(index);
      prediction_.messages.push_back({graph_.rank(send), graph_.rank(index), graph_.step(send).size,
                                      transport_.started(send), now});
    }
    for (const Index follower : graph_.followers(index)) {
      if (--waits_for_[follower] == 0) {
        start(follower, now);
      }
    }
  }

  std::vector<StepId> first_steps_undone() const {
    std::vector<StepId> steps(platform_.ranks(), no_step);
    for (Index index = graph_.size() - 1; index >= 0; --index) {
      if (waits_for_[index] != is_done) {
        steps[graph_.rank(index)] = index - graph_.first_of(graph_.rank(index));
      }
    }
    return steps;
  }

  const Platform& platform_;
  const PredictOptions& options_;
  StepGraph graph_;
  EventQueue events_;
  Cpus cpus_;
  Transport transport_;
  std::optional<SharedCores> cores_;
  std::vector<std::int32_t> waits_for_;
  Index steps_done_ = 0;
  Prediction prediction_;
};

}  // namespace

Prediction predict(const std::vector<Schedule>& schedules, const Platform& platform,
                   const PredictOptions& options) {
  return predict_steps(StepGraph::Draft{schedules}, platform, options);
}

Prediction predict_steps(StepGraph::Draft steps, const Platform& platform,
                         const PredictOptions& options) {
  if (steps.ranks() != platform.ranks()) {
    throw std::logic_error(
        fmt::format("{} schedules for a platform of {} ranks", steps.ranks(), platform.ranks()));
  }
  return Simulation{std::move(steps), platform, options}.run();
}

}  // namespace collbench

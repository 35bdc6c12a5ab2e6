#include "benchmarks/predict/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "benchmarks/predict/predictions.hpp"
#include "benchmarks/predict/replay_limits.hpp"
#include "collectives/base/text.hpp"
#include "collectives/trace/read/lines.hpp"

namespace collbench {
namespace {

using trace::EventId;
using trace::Kind;

// A socket's window shows only in packets that are smaller than it. These take under a second.
constexpr std::int64_t packet_budget = 500'000;

// The reader has matched all messages, so a tag only has to name one. A probe is a token that
// leaves just before its message.
int message_tag(EventId send) {
  return 2 * send;
}
int probe_tag(EventId send) {
  return 2 * send + 1;
}
int collective_tag(std::int32_t call) {
  return -1 - call;
}

// The steps of one rank's part in a collective call.
struct CollectiveSteps {
  trace::Operation operation;
  // The rank enters once this is done, or at the start if there is none.
  StepId entry;
  StepId first;
  StepId end;
};

// What is kept of one rank's calls beside their steps.
struct RankReplay {
  // Of the call that each step comes from.
  std::vector<std::int32_t> positions;
  std::vector<CollectiveSteps> collectives;
  // Time that passes in holds, which the predictor takes for waiting.
  TimeSplit held;
};

class RankReplayBuilder {
 public:
  RankReplayBuilder(const trace::Trace& trace, Rank rank, ReplayedCollectives& collectives,
                    double compute_factor, StepGraph::Draft& steps)
      : trace_{trace},
        rank_{rank},
        collectives_{collectives},
        compute_factor_{compute_factor},
        steps_{steps} {}

  // `probes` holds, for each of the rank's events, how often its message is probed for.
  RankReplay write(const std::vector<int>& probes) && {
    const std::vector<trace::Event>& events = trace_.events[rank_];
    step_of_.resize(events.size(), no_step);
    for (EventId id = 0; id < std::ssize(events); ++id) {
      position_ = events[id].position;
      if (const Time gap = scaled(events[id].gap); gap > Time::zero()) {
        frontier_ = {start({.action = Action::compute, .delay = gap})};
      }
      for (int probe = 0; probe < probes[id]; ++probe) {
        start({.action = Action::send, .peer = events[id].peer, .tag = probe_tag(id)});
      }
      write_call(events[id], id);
      if (std::cmp_greater(steps_.size(), max_predicted_steps)) {
        refuse_too_many_steps();
      }
    }
    steps_.end_rank();
    return std::move(replay_);
  }

 private:
  Time scaled(Time computing) const {
    return Time{std::llround(static_cast<double>(computing.count()) * compute_factor_)};
  }

  StepId next_step() const { return static_cast<StepId>(replay_.positions.size()); }

  StepId append(const Step& step) {
    steps_.add(step);
    replay_.positions.push_back(position_);
    return next_step() - 1;
  }

  // The step starts once the program has come this far.
  StepId start(Step step) {
    if (frontier_.size() > 1 && step.action != Action::compute) {
      frontier_ = {append({.action = Action::hold_for, .after = frontier_})};
    }
    step.after = frontier_;
    return append(step);
  }

  // MPI makes progress during a hold.
  void hold(Time span, Time TimeSplit::*part) {
    replay_.held.*part += span;
    frontier_ = {start({.action = Action::hold_for, .delay = span})};
  }

  void wait_for(StepId step) {
    if (step != no_step) {
      frontier_.push_back(step);
    }
  }

  void write_call(const trace::Event& event, EventId id) {
    const Range data{.size = event.bytes};
    switch (event.kind) {
      case Kind::send: {
        const StepId send = start({.action = Action::send,
                                   .synchronous = event.mode == trace::SendMode::synchronous,
                                   .peer = event.peer,
                                   .tag = message_tag(id),
                                   .source = data});
        step_of_[id] = event.mode == trace::SendMode::buffered ? no_step : send;
        return wait_for(event.blocking ? step_of_[id] : no_step);
      }
      case Kind::receive:
        step_of_[id] = start({.action = Action::receive,
                              .peer = event.peer,
                              .tag = message_tag(event.link),
                              .target = data});
        return wait_for(event.blocking ? step_of_[id] : no_step);
      case Kind::wait:
        return wait_for(step_of_[event.link]);
      case Kind::probe:
        return wait_for(
            start({.action = Action::receive, .peer = event.peer, .tag = probe_tag(event.link)}));
      case Kind::poll:
        return hold(scaled(event.work), &TimeSplit::compute);
      case Kind::collective:
        return write_collective(event.link);
      case Kind::unmodelled:
        return hold(event.duration, &TimeSplit::unmodelled);
      case Kind::finish:
        break;
    }
  }

  void write_collective(std::int32_t call) {
    const std::vector<Rank>& members = trace_.communicators[trace_.collectives[call].communicator];
    const Schedule& part =
        collectives_.schedules_for(call)[std::ranges::find(members, rank_) - members.begin()];
    if (frontier_.size() > 1) {
      hold({}, &TimeSplit::waiting);
    }
    const StepId entry = frontier_.empty() ? no_step : frontier_[0];
    const StepId first = next_step();
    std::vector<StepId> placed;
    std::vector<bool> is_followed(part.steps.size());
    for (Step step : part.steps) {
      for (StepId& earlier : step.after) {
        is_followed[earlier] = true;
        earlier = placed[earlier];
      }
      // It counts from the entry into this call, not from the program's start.
      if (step.action == Action::hold_until) {
        step.after.push_back(start({.action = Action::hold_for, .delay = step.delay}));
        step = {.action = Action::hold_for, .after = std::move(step.after)};
      }
      step.peer = step.peer == no_rank ? no_rank : members[step.peer];
      step.tag = collective_tag(call);
      placed.push_back(step.after.empty() ? start(std::move(step)) : append(step));
    }
    for (std::size_t i = 0; i < placed.size(); ++i) {
      wait_for(is_followed[i] ? no_step : placed[i]);
    }
    replay_.collectives.push_back({trace_.collectives[call].operation, entry, first, next_step()});
  }

  const trace::Trace& trace_;
  Rank rank_;
  ReplayedCollectives& collectives_;
  double compute_factor_;
  StepGraph::Draft& steps_;
  RankReplay replay_;
  // What must be done before the program goes on.
  std::vector<StepId> frontier_;
  std::vector<StepId> step_of_;
  std::int32_t position_ = 0;
};

std::vector<std::vector<int>> count_probes(const trace::Trace& trace) {
  std::vector<std::vector<int>> counts;
  for (const std::vector<trace::Event>& events : trace.events) {
    counts.emplace_back(events.size());
  }
  for (const std::vector<trace::Event>& events : trace.events) {
    for (const trace::Event& event : events) {
      if (event.kind == Kind::probe) {
        ++counts[event.peer][event.link];
      }
    }
  }
  return counts;
}

std::string why_stuck(const trace::Trace& trace) {
  if (trace.overlapping_calls > 0) {
    return fmt::format(
        "this call cannot be replayed: {} of overlapping threads or callbacks began while "
        "another was under way, and a replay makes a rank's calls one after the other; trace a run "
        "in which one thread of each rank calls MPI",
        counted(trace.overlapping_calls, "call"));
  }
  return "the program deadlocks on this platform, and this call never ends: it counts on a send "
         "being buffered, or on a collective that does not synchronise";
}

std::map<trace::Operation, Time> time_by_operation(const RankReplay& replay,
                                                   std::span<const Time> step_ends) {
  std::map<trace::Operation, Time> times;
  for (const auto& [operation, entry, first, end] : replay.collectives) {
    if (first < end) {
      const Time left = std::ranges::max(step_ends.subspan(first, end - first));
      times[operation] += left - (entry == no_step ? Time{} : step_ends[entry]);
    }
  }
  return times;
}

Replay replay_once(const trace::Trace& trace, ReplayedCollectives& collectives,
                   const Platform& platform, Model model, double compute_factor,
                   std::uint64_t turn_seed) {
  const std::vector<std::vector<int>> probes = count_probes(trace);
  std::vector<RankReplay> replays;
  StepGraph::Draft steps;
  for (Rank rank = 0; rank < trace.ranks(); ++rank) {
    replays.push_back(
        RankReplayBuilder{trace, rank, collectives, compute_factor, steps}.write(probes[rank]));
  }
  Prediction prediction;
  try {
    prediction = predict_steps(std::move(steps), platform,
                               {.model = model,
                                .record_step_ends = true,
                                .packet_budget = packet_budget,
                                .turn_seed = turn_seed});
  } catch (const Deadlock& deadlock) {
    const auto stuck = std::ranges::find_if(deadlock.stuck_at, [](StepId id) { return id >= 0; });
    const auto rank = static_cast<Rank>(stuck - deadlock.stuck_at.begin());
    trace::refuse_at(rank, replays[rank].positions[*stuck], why_stuck(trace));
  }
  Replay result{.finish = prediction.finish,
                .uses = collectives.uses(),
                .overflows_a_queue = prediction.overflows_a_queue};
  std::span<const Time> step_ends = prediction.step_ends;
  for (Rank rank = 0; rank < trace.ranks(); ++rank) {
    TimeSplit& split = result.ranks.emplace_back(replays[rank].held);
    split.compute += prediction.rank_cpu[rank].compute;
    // What the CPU did during a hold is already counted there.
    split.overhead =
        std::min(prediction.rank_cpu[rank].overhead, prediction.rank_finish[rank] - split.total());
    split.waiting = prediction.rank_finish[rank] - split.total();
    split.wait_for_core = prediction.rank_cpu[rank].wait_for_core;
    split.collectives = time_by_operation(replays[rank], step_ends);
    step_ends = step_ends.subspan(replays[rank].positions.size());
  }
  return result;
}

}  // namespace

Time TimeSplit::point_to_point() const {
  Time rest = overhead + waiting - wait_for_core;
  for (const auto& [operation, time] : collectives) {
    rest -= time;
  }
  return rest;
}

Replay replay(const trace::Trace& trace, ReplayedCollectives& collectives, const Platform& platform,
              Model model, double compute_factor) {
  if (!platform.shares_cores()) {
    return replay_once(trace, collectives, platform, model, compute_factor, 0);
  }
  std::vector<Replay> replays;
  replays.reserve(shared_core_replays);
  for (int seed = 0; seed < shared_core_replays; ++seed) {
    replays.push_back(replay_once(trace, collectives, platform, model, compute_factor, seed));
  }
  std::ranges::stable_sort(replays, {}, &Replay::finish);
  Replay& middle = replays[replays.size() / 2];
  middle.finish_range = {replays.front().finish, replays.back().finish};
  return std::move(middle);
}

}  // namespace collbench

#include "collectives/model/predictor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "collectives/model/network.hpp"
#include "collectives/model/step_graph.hpp"

namespace collbench {
namespace {

using Index = StepGraph::Index;

constexpr Time not_yet = Time::min();

// Links are shared in packets. They grow with the messages, so that the work per step is bounded.
Bytes packet_size_for(const StepGraph& graph) {
  constexpr Bytes smallest_packet = 8 * KiB;
  constexpr std::int64_t packets_per_message = 8;
  Bytes total = 0;
  for (const Index send : graph.sends()) {
    total += graph.step(send).source.size;
  }
  return std::max(smallest_packet, total / (packets_per_message * std::ssize(graph.sends()) + 1));
}

// What the ranks do: their CPUs and the message protocols. The links are the Network's.
class Simulation {
 public:
  Simulation(const std::vector<Schedule>& schedules, const Platform& platform,
             const PredictOptions& options)
      : platform_{platform},
        options_{options},
        graph_{schedules},
        network_{platform, events_, packet_size_for(graph_)},
        states_(graph_.size()),
        cpu_free_(schedules.size()),
        prediction_{.rank_finish = std::vector<Time>(schedules.size())} {
    network_.reserve(graph_.sends().size());
    std::pair pair{no_rank, no_rank};
    Network::ConnectionId connection = 0;
    for (const Index send : graph_.sends()) {
      if (const std::pair ends{graph_.rank(send), graph_.step(send).peer}; ends != pair) {
        pair = ends;
        connection = network_.connect(ends.first, ends.second);
      }
      states_[send].connection = connection;
    }
  }

  Prediction run() && {
    for (Rank rank = 0; rank < std::ssize(cpu_free_); ++rank) {
      if (entry_of(rank) < Time::zero()) {
        throw std::logic_error(fmt::format("rank {} enters before time 0", rank));
      }
      events_.add(entry_of(rank), EventKind::entry, rank);
    }
    while (!events_.empty()) {
      handle(events_.take_earliest());
    }
    if (steps_done_ < graph_.size()) {
      throw std::logic_error(fmt::format("the schedules deadlock after {} of their {} steps",
                                         steps_done_, graph_.size()));
    }
    return std::move(prediction_);
  }

 private:
  struct State {
    std::int32_t waits_for = 0;
    Time started = not_yet;
    // The rest is for sends.
    Network::ConnectionId connection = 0;
    bool injected = false;
    bool arrived = false;
  };

  Time entry_of(Rank rank) const {
    return options_.entries.empty() ? Time::zero() : options_.entries.at(rank);
  }
  Bytes size_of(Index send) const { return graph_.step(send).source.size; }
  bool is_eager(Index send) const {
    return size_of(send) <= options_.eager_limit.value_or(tcp_eager_limit);
  }
  bool is_expected(Index send) const {
    return states_[graph_.counterpart(send)].started != not_yet;
  }
  Time latency_of(Index send) const { return network_.latency(states_[send].connection); }

  // Returns when the work is done. A CPU takes its work in the order in which it comes up.
  Time use_cpu(Rank rank, Time work, Time now) {
    return cpu_free_[rank] = std::max(cpu_free_[rank], now) + work;
  }

  void done_at(Time time, Index index) { events_.add(time, EventKind::step_done, index); }

  void handle(const Event& event) {
    const auto [now, kind, subject] = event;
    switch (kind) {
      case EventKind::entry:
        return enter(subject, now);
      case EventKind::step_done:
        return finish(subject, now);
      case EventKind::at_switch:
        return follow(network_.at_switch(subject, now));
      case EventKind::next_packet:
        return follow(network_.next_packet(subject, now));
      case EventKind::injection:
        return inject(subject, now);
      case EventKind::clearance:
        return transmit(subject, options_.eager_limit.value_or(tcp_eager_limit), size_of(subject),
                        now);
      case EventKind::arrival:
        return arrive(subject, now);
    }
  }

  void enter(Rank rank, Time now) {
    prediction_.rank_finish[rank] = now;
    prediction_.finish = now;
    for (Index index = graph_.first_of(rank); index < graph_.first_of(rank + 1); ++index) {
      states_[index].waits_for = static_cast<std::int32_t>(graph_.step(index).after.size());
      if (states_[index].waits_for == 0) {
        start(index, now);
      }
    }
  }

  void start(Index index, Time now) {
    const Step& step = graph_.step(index);
    const Rank rank = graph_.rank(index);
    const RankSpeed& speed = platform_[rank];
    switch (step.action) {
      case Action::send:
        states_[index].started = use_cpu(rank, speed.send_overhead, now) - speed.send_overhead;
        return events_.add(cpu_free_[rank], EventKind::injection, index);
      case Action::receive:
        states_[index].started = now;
        return expect(graph_.counterpart(index), now);
      case Action::combine:
        return done_at(use_cpu(rank, speed.combine.time_for(step.target.size), now), index);
      case Action::copy:
        return done_at(use_cpu(rank, platform_.within_node.rate.time_for(step.target.size), now),
                       index);
      case Action::hold_until:
        return done_at(std::max(now, entry_of(rank) + step.delay), index);
      case Action::compute:
        return done_at(use_cpu(rank, step.delay, now), index);
      case Action::hold_for:
        return done_at(now + std::max(step.delay, Time::zero()), index);
    }
  }

  void finish(Index index, Time now) {
    ++steps_done_;
    prediction_.rank_finish[graph_.rank(index)] = now;
    prediction_.finish = now;
    if (options_.record_messages && graph_.step(index).action == Action::receive) {
      const Index send = graph_.counterpart(index);
      prediction_.messages.push_back(
          {graph_.rank(send), graph_.rank(index), size_of(send), states_[send].started, now});
    }
    graph_.each_follower(index, [&](Index follower) {
      if (--states_[follower].waits_for == 0) {
        start(follower, now);
      }
    });
  }

  void inject(Index send, Time now) {
    states_[send].injected = true;
    transmit(send, 0,
             is_eager(send) || is_expected(send) ? size_of(send)
                                                 : options_.eager_limit.value_or(tcp_eager_limit),
             now);
    if (is_eager(send) && !graph_.step(send).synchronous) {
      finish(send, now);
    }
  }

  // The send's receive has started.
  void expect(Index send, Time now) {
    if (states_[send].arrived) {
      accept(send, now);
    } else if (states_[send].injected && !is_eager(send)) {
      events_.add(now + latency_of(send), EventKind::clearance, send);
    }
  }

  void transmit(Index send, Bytes from, Bytes to, Time now) {
    follow(network_.send(states_[send].connection, {send, from, to}, now));
  }

  void follow(const std::optional<Network::Delivery>& delivery) {
    if (!delivery || delivery->piece.to < size_of(delivery->piece.message)) {
      return;
    }
    const Index send = delivery->piece.message;
    events_.add(delivery->arrives, EventKind::arrival, send);
    if (!is_eager(send)) {
      done_at(delivery->left_sender, send);
    }
  }

  void arrive(Index send, Time now) {
    states_[send].arrived = true;
    if (is_expected(send)) {
      accept(send, now);
    }
  }

  // The message is here and its receive has started.
  void accept(Index send, Time now) {
    const Index receive = graph_.counterpart(send);
    const Rank receiver = graph_.rank(receive);
    done_at(use_cpu(receiver, platform_[receiver].receive_overhead, now), receive);
    if (is_eager(send) && graph_.step(send).synchronous) {
      done_at(now + latency_of(send), send);
    }
  }

  const Platform& platform_;
  const PredictOptions& options_;
  StepGraph graph_;
  EventQueue events_;
  Network network_;
  std::vector<State> states_;
  std::vector<Time> cpu_free_;
  Index steps_done_ = 0;
  Prediction prediction_;
};

}  // namespace

Prediction predict(const std::vector<Schedule>& schedules, const Platform& platform,
                   const PredictOptions& options) {
  if (std::ssize(schedules) != platform.ranks()) {
    throw std::logic_error(
        fmt::format("{} schedules for a platform of {} ranks", schedules.size(), platform.ranks()));
  }
  return Simulation{schedules, platform, options}.run();
}

}  // namespace collbench

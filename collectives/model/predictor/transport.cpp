#include "collectives/model/predictor/transport.hpp"

#include <algorithm>

namespace collbench {
namespace {

using Part = Network::Part;

// Links are shared in packets. They grow with the messages, so that the work per step is bounded.
Bytes packet_size_for(const StepGraph& graph, std::int64_t packet_budget) {
  constexpr Bytes smallest_packet = 8 * KiB;
  constexpr std::int64_t packets_per_message = 8;
  Bytes total = 0;
  for (const StepGraph::Index send : graph.sends()) {
    total += graph.step(send).size;
  }
  const std::int64_t packets = packets_per_message * std::ssize(graph.sends()) + 1;
  return std::max(smallest_packet, total / std::max(packets, packet_budget));
}

}  // namespace

Transport::Transport(const StepGraph& graph, const Platform& platform,
                     const PredictOptions& options, EventQueue& events, Cpus& cpus)
    : graph_{graph},
      platform_{platform},
      options_{options},
      events_{events},
      cpus_{cpus},
      network_{platform, events, packet_size_for(graph, options.packet_budget)},
      flights_(graph.size()),
      next_send_(platform.ranks()) {
  network_.reserve(graph.sends().size());
  Network::ConnectionId connection = 0;
  for (const Index send : graph.sends()) {
    if (const Ends ends{receiver_of(send), sender_of(send)};
        ends_.empty() || ends_.back() != ends) {
      ends_.push_back(ends);
      connection = network_.connect(sender_of(send), receiver_of(send));
    }
    flights_[send].connection = connection;
    flights_[send].is_long = options.model >= Model::loggps && size_of(send) > eager_limit_of(send);
  }
}

Network::ConnectionId Transport::way_back(Index send) {
  const Ends ends{sender_of(send), receiver_of(send)};
  if (const auto found = std::ranges::lower_bound(ends_, ends);
      found != ends_.end() && *found == ends) {
    return static_cast<Network::ConnectionId>(found - ends_.begin());
  }
  const auto [place, is_new] = answer_connections_.try_emplace(ends);
  if (is_new) {
    place->second = network_.connect(receiver_of(send), sender_of(send));
  }
  return place->second;
}

Time Transport::copy_time(Index send, ByteCost cost) const {
  if (options_.model < Model::loggps || cost.picoseconds == 0) {
    return {};
  }
  const Time time = cost.time_for(size_of(send));
  // Within a node the copy of a long message is its transfer, which was measured as a whole.
  if (flights_[send].is_long && platform_.share_node(sender_of(send), receiver_of(send))) {
    return std::min(time, platform_.within_node.rate.time_for(size_of(send)));
  }
  return time;
}

// With dependent progress a word lies unread until its rank waits in MPI. Merely starting a send or
// a receive between two computations does not read it.
bool Transport::is_noticed(const Event& word, Rank rank, bool is_needed) {
  const Time later = cpus_.next_inside_mpi(rank, word.time);
  if (options_.model != Model::loggpo || !is_needed || later == word.time) {
    return true;
  }
  events_.add(later, word.kind, word.subject);
  return false;
}

// A rank's move in a handshake: it takes one word in and sends the next.
Time Transport::take_turn(Rank rank, Rank peer, bool is_needed, Time now) {
  const Overheads cost = platform_.overheads(rank, peer);
  const Time span = cost.receive + cost.send;
  return options_.model == Model::loggpo && is_needed ? cpus_.work(rank, span, now) : now + span;
}

void Transport::start_send(Index send, Time now) {
  Flight& flight = flights_[send];
  const Rank sender = sender_of(send);
  const Overheads cost = platform_.overheads(sender, receiver_of(send));
  Time& next_send = next_send_[sender];
  if (options_.model == Model::hockney) {
    // It knows no CPU, only a port that each message holds from start to end.
    flight.started = std::max(now, next_send);
    flight.copied = next_send =
        flight.started + platform_.message_time(sender, receiver_of(send), size_of(send));
    events_.add(flight.started + cost.send, EventKind::injection, send);
  } else {
    const Time work = cost.send + (flight.is_long ? Time{} : copy_time(send, cost.send_per_byte));
    const Time paid = cpus_.work(sender, work, now);
    flight.started = paid - work;
    flight.copied = std::max(paid, next_send);
    next_send = flight.copied + cost.gap;
    events_.add(flight.copied, EventKind::injection, send);
  }
  if (!flight.is_long && !graph_.step(send).synchronous) {
    events_.add(flight.copied, EventKind::step_done, send);
  }
}

void Transport::start_receive(Index receive, Time now) {
  const Index send = graph_.counterpart(receive);
  Flight& flight = flights_[send];
  flight.expected = true;
  flight.expected_since = now;
  if (flight.arrived) {
    accept(send, now);
  } else if (flight.announced) {
    answer(send, now);
  }
}

void Transport::handle(const Event& event) {
  const auto [now, kind, subject] = event;
  switch (kind) {
    case EventKind::at_switch:
      return follow(network_.at_switch(subject, now));
    case EventKind::next_packet:
      return follow(network_.next_packet(subject, now));
    case EventKind::acknowledged:
      return network_.acknowledged(subject, now);
    case EventKind::injection:
      return waits_for_socket(event, flights_[subject].connection) ? void() : inject(subject, now);
    case EventKind::announcement:
      if (is_noticed(event, receiver_of(subject), protocol_of(subject).needs_receiver)) {
        flights_[subject].announced = true;
        return flights_[subject].expected ? answer(subject, now) : void();
      }
      break;
    case EventKind::answer:
      if (const Network::ConnectionId back = way_back(subject); !waits_for_socket(event, back)) {
        follow(network_.send(back, {subject, Part::answer}, now));
      }
      break;
    case EventKind::clearance:
      return is_noticed(event, sender_of(subject), protocol_of(subject).needs_sender)
                 ? clear(subject, now)
                 : void();
    case EventKind::drained:
      return await_progress(subject, now);
    case EventKind::hand_over:
      return waits_for_socket(event, flights_[subject].connection) ? void()
                                                                   : hand_over(subject, now);
    case EventKind::arrival:
      flights_[subject].arrived = true;
      return flights_[subject].expected ? accept(subject, now) : void();
    case EventKind::entry:
    case EventKind::step_done:
    case EventKind::turn:
      break;
  }
}

Rank Transport::reader_of(const Event& event) const {
  const Index send = event.subject;
  if (event.kind == EventKind::arrival) {
    return receiver_of(send);
  }
  if (options_.model != Model::loggpo) {
    return no_rank;
  }
  if (event.kind == EventKind::announcement) {
    return protocol_of(send).needs_receiver ? receiver_of(send) : no_rank;
  }
  const bool is_for_sender = event.kind == EventKind::clearance || event.kind == EventKind::drained;
  return is_for_sender && protocol_of(send).needs_sender ? sender_of(send) : no_rank;
}

bool Transport::waits_for_socket(const Event& event, Network::ConnectionId connection) {
  const auto found = writing_.find(connection);
  if (found == writing_.end() || found->second.send == event.subject) {
    return false;
  }
  found->second.behind.push_back(event);
  return true;
}

void Transport::track_writing(Index send, Time now) {
  const Flight& flight = flights_[send];
  if (flight.handed_over < size_of(send)) {
    if (protocol_of(send).buffer > 0 && !platform_.share_node(sender_of(send), receiver_of(send))) {
      writing_.try_emplace(flight.connection, Writing{send});
    }
  } else if (const auto written = writing_.extract(flight.connection)) {
    for (const Event& event : written.mapped().behind) {
      events_.add(now, event.kind, event.subject);
    }
  }
}

void Transport::inject(Index send, Time now) {
  if (!flights_[send].is_long) {
    return transmit(send, Part::buffered, size_of(send), now);
  }
  transmit(send, Part::announcement, 0, now);
  if (const Bytes ahead = std::min(protocol_of(send).sent_ahead, eager_limit_of(send)); ahead > 0) {
    transmit(send, Part::buffered, ahead, now);
  }
}

void Transport::answer(Index send, Time now) {
  const bool is_needed = protocol_of(send).needs_receiver;
  events_.add(take_turn(receiver_of(send), sender_of(send), is_needed, now), EventKind::answer,
              send);
}

// The sender has the answer.
void Transport::clear(Index send, Time now) {
  Flight& flight = flights_[send];
  if (!flight.is_long) {
    return events_.add(std::max(now, flight.copied), EventKind::step_done, send);
  }
  const Rank sender = sender_of(send);
  const bool is_needed = protocol_of(send).needs_sender;
  const Time resumes = take_turn(sender, receiver_of(send), is_needed, now);
  // The data leaves while it is being copied.
  const Time copying =
      copy_time(send, platform_.overheads(sender, receiver_of(send)).send_per_byte);
  flight.copied = is_needed && copying > Time{} ? cpus_.work(sender, copying, resumes) : resumes;
  flight.unbuffered = size_of(send) - protocol_of(send).buffer;
  events_.add(resumes, EventKind::hand_over, send);
  if (flight.handed_over >= flight.unbuffered) {
    events_.add(flight.copied, EventKind::step_done, send);
  }
}

void Transport::await_progress(Index send, Time now) {
  const Protocol& protocol = protocol_of(send);
  const Time sender = protocol.needs_sender ? cpus_.next_inside_mpi(sender_of(send), now) : now;
  const Time receiver =
      protocol.needs_receiver ? cpus_.next_inside_mpi(receiver_of(send), now) : now;
  events_.add(std::max(sender, receiver), EventKind::hand_over, send);
}

// Where a rank may leave MPI meanwhile, the data goes in instalments, each of which needs it back.
void Transport::hand_over(Index send, Time now) {
  constexpr Bytes max_instalments = 16;
  const Bytes handed_over = flights_[send].handed_over;
  Bytes up_to = flights_[send].unbuffered;
  if (options_.model == Model::loggpo && graph_.computes()) {
    up_to = std::min(up_to, handed_over + std::max({size_of(send) - up_to, eager_limit_of(send),
                                                    divide_up(size_of(send), max_instalments)}));
  }
  if (up_to > handed_over) {
    transmit(send, Part::unbuffered, up_to, now);
  }
  if (up_to == flights_[send].unbuffered && up_to < size_of(send)) {
    transmit(send, Part::buffered, size_of(send), now);
  }
  track_writing(send, now);
}

void Transport::transmit(Index send, Part part, Bytes up_to, Time now) {
  Flight& flight = flights_[send];
  const Bytes from = std::exchange(flight.handed_over, up_to);
  follow(network_.send(flight.connection, {send, part, from, up_to}, now));
}

void Transport::follow(const std::optional<Network::Delivery>& delivery) {
  if (!delivery) {
    return;
  }
  const auto [send, part, from, to] = delivery->piece;
  if (part == Part::announcement || part == Part::answer) {
    return events_.add(delivery->arrives,
                       part == Part::answer ? EventKind::clearance : EventKind::announcement, send);
  }
  if (to == size_of(send)) {
    events_.add(delivery->arrives, EventKind::arrival, send);
  }
  if (part == Part::unbuffered && to == flights_[send].unbuffered) {
    events_.add(std::max(delivery->left_sender, flights_[send].copied), EventKind::step_done, send);
  } else if (part == Part::unbuffered) {
    events_.add(delivery->left_sender, EventKind::drained, send);
  }
}

// The message is here and its receive has started.
void Transport::accept(Index send, Time now) {
  const Flight& flight = flights_[send];
  const Rank receiver = receiver_of(send);
  const Overheads cost = platform_.overheads(receiver, sender_of(send));
  const Time copying = copy_time(send, cost.receive_per_byte);
  Time done = now + cost.receive;
  if (flight.is_long && copying > Time{}) {
    const Time copied = cpus_.copy_meanwhile(receiver, copying, flight.expected_since);
    done = std::max(cpus_.work(receiver, cost.receive, now), copied + cost.receive);
  } else if (options_.model != Model::hockney) {
    done = cpus_.work(receiver, cost.receive + copying, now);
  }
  events_.add(done, EventKind::step_done, graph_.counterpart(send));
  if (!flight.is_long && graph_.step(send).synchronous) {
    const bool waits = options_.model == Model::loggpo && protocol_of(send).needs_receiver;
    events_.add(waits ? cpus_.next_inside_mpi(receiver, now) : now, EventKind::answer, send);
  }
}

}  // namespace collbench

#include "collectives/model/predictor/network.hpp"

#include <algorithm>
#include <utility>

namespace collbench {
namespace {

// Without sockets: how far a sender may run ahead of its receiver's link.
constexpr Bytes backlog = 64 * KiB;
// With sockets, as in TCP's slow start: the window grows by what is acknowledged.
constexpr Bytes first_window = 16 * KiB;
constexpr Bytes largest_window = MiB;
// A connection that has sent nothing for so long halves its window, as Linux's do.
constexpr Time idle_timeout = std::chrono::milliseconds{200};
// What one connection may have waiting for its own node's link.
constexpr Bytes sender_queue = 16 * KiB;

}  // namespace

Time Network::Port::serve(Time work, Time now) {
  clock = std::max(clock, now - allowance) + work;
  return std::max(clock, now);
}

Network::Network(const Platform& platform, EventQueue& events, Bytes packet_size)
    : platform_{platform},
      events_{events},
      packet_size_{packet_size},
      has_sockets_{platform.network_protocol.buffer > 0},
      topology_{platform} {
  for (PortId port = 0; port < topology_.port_count(); ++port) {
    ports_.push_back(port_of(topology_.rate_of_port(port)));
  }
}

Network::Port Network::port_of(Rate rate) const {
  return {rate, rate.time_for(platform_.burst), rate.time_for(packet_size_),
          rate.time_for(backlog)};
}

void Network::reserve(std::size_t messages) {
  queued_.reserve(messages);
  connections_.reserve(std::min(messages, platform_.speeds.size() * platform_.speeds.size()));
}

// A pair that was measured faster than one of its links has the last word.
Time Network::work_at(const Port& port, const Packet& packet) const {
  return std::min(packet.work,
                  packet.size == packet_size_ ? port.full_packet : port.rate.time_for(packet.size));
}

Bytes Network::smallest_window() const {
  return std::max(first_window, 2 * packet_size_);
}

Network::ConnectionId Network::connect(Rank from, Rank to) {
  const Path path = platform_.path(from, to);
  std::int32_t first_uplink = 0;
  if (topology_[topology_.node_of(from)].parent != topology_[topology_.node_of(to)].parent) {
    const std::vector<PortId> route = topology_.route(platform_[from].node, platform_[to].node);
    first_uplink = static_cast<std::int32_t>(uplink_ports_.size());
    uplink_ports_.insert(uplink_ports_.end(), route.begin() + 1, route.end() - 1);
    uplink_ports_.push_back(none);
  }
  connections_.push_back(
      {.path = path,
       .from_node = platform_[from].node,
       .to_node = platform_[to].node,
       .first_uplink = first_uplink,
       .own = platform_.share_node(from, to) ? Port{path.rate} : port_of(path.rate),
       .window = smallest_window()});
  return static_cast<ConnectionId>(connections_.size()) - 1;
}

std::optional<Network::Delivery> Network::send(ConnectionId id, Piece piece, Time now) {
  Connection& connection = connections_[id];
  if (connection.from_node == connection.to_node) {
    const Rate rate = connection.path.rate;
    const Time end = connection.own.serve(rate.time_for(piece.to) - rate.time_for(piece.from), now);
    return Delivery{piece, end, end + connection.path.latency};
  }
  const auto place = static_cast<std::int32_t>(queued_.size());
  queued_.push_back({piece, piece.from, connection.path.rate.time_for(piece.from)});
  (connection.first == none ? connection.first : queued_[connection.last].behind) = place;
  connection.last = place;
  if (has_sockets_) {
    shrink_idle_window(connection, now);
    fill_window(id, now);
  } else if (!std::exchange(connection.is_sending, true)) {
    if (connection.resumes <= now) {
      return next_packet(id, now);
    }
    events_.add(connection.resumes, EventKind::next_packet, id);
  }
  return std::nullopt;
}

Network::Packet Network::cut_packet(ConnectionId id) {
  Connection& connection = connections_[id];
  Queued& front = queued_[connection.first];
  const Bytes size = std::min(packet_size_, front.piece.to - front.next_byte);
  front.next_byte += size;
  // As a difference, so that rounding does not add up over a message's packets.
  const Time work_done = connection.path.rate.time_for(front.next_byte);
  Packet packet{id, none, size, work_done - std::exchange(front.work_done, work_done)};
  packet.next_uplink = connection.first_uplink;
  if (front.next_byte == front.piece.to) {
    packet.ends = std::exchange(connection.first, front.behind);
  }
  return packet;
}

Network::PacketId Network::keep(const Packet& packet) {
  if (free_packets_.empty()) {
    packets_.push_back(packet);
    return static_cast<PacketId>(packets_.size()) - 1;
  }
  const PacketId id = free_packets_.back();
  free_packets_.pop_back();
  packets_[id] = packet;
  return id;
}

std::optional<Network::Delivery> Network::next_packet(ConnectionId id, Time now) {
  Packet packet = cut_packet(id);
  Port& port = ports_[up_port(connections_[id].from_node)];
  const Time wait = port.wait(now);
  packet.left_sender = port.serve(work_at(port, packet), now);
  if (wait == Time::zero()) {
    return cross_switch(packet, now);
  }
  events_.add(now + wait, EventKind::at_switch, keep(packet));
  return std::nullopt;
}

void Network::shrink_idle_window(Connection& connection, Time now) const {
  if (connection.unacknowledged > 0) {
    return;
  }
  for (Time idle = now - connection.last_sent;
       idle > idle_timeout && connection.window > smallest_window(); idle -= idle_timeout) {
    connection.window = std::max(connection.window / 2, smallest_window());
  }
}

void Network::fill_window(ConnectionId id, Time now) {
  Connection& connection = connections_[id];
  Port& port = ports_[up_port(connection.from_node)];
  while (connection.first != none && connection.unacknowledged < connection.window &&
         connection.at_sender < sender_queue) {
    Packet packet = cut_packet(id);
    connection.unacknowledged += packet.size;
    connection.at_sender += packet.size;
    connection.last_sent = now;
    const Time starts = now + port.wait(now);
    packet.left_sender = port.serve(work_at(port, packet), now);
    events_.add(starts, EventKind::at_switch, keep(packet));
  }
}

std::optional<Network::Delivery> Network::at_switch(PacketId id, Time now) {
  free_packets_.push_back(id);
  return cross_switch(packets_[id], now);
}

Time Network::pass_port(Port& port, const Packet& packet, Time now) {
  if (platform_.port_queue && port.clock > now) {
    overflows_a_queue_ |= port.wait(now) > port.rate.time_for(*platform_.port_queue);
  }
  return port.serve(work_at(port, packet), now);
}

// Switches cut through: the next link takes a packet up when its first byte comes.
std::optional<Network::Delivery> Network::cross_switch(Packet packet, Time now) {
  while (uplink_ports_[packet.next_uplink] != none) {
    Port& uplink = ports_[uplink_ports_[packet.next_uplink++]];
    const Time wait = uplink.wait(now);
    packet.left_uplinks = std::max(packet.left_uplinks, pass_port(uplink, packet, now));
    if (wait > Time::zero()) {
      events_.add(now + wait, EventKind::at_switch, keep(packet));
      return std::nullopt;
    }
  }
  Connection& connection = connections_[packet.connection];
  Port& port = ports_[down_port(connection.to_node)];
  const Time through = std::max({pass_port(port, packet, now), packet.left_uplinks,
                                 connection.own.serve(packet.work, now), packet.left_sender});
  if (!has_sockets_) {
    connection.resumes = std::max({now, packet.left_sender, through - port.full_backlog});
    connection.is_sending = connection.first != none;
    if (connection.is_sending) {
      events_.add(connection.resumes, EventKind::next_packet, packet.connection);
    }
  } else if (packet.size > 0) {
    // Only queues delay it. A window is taken to cover the latency, as the measured rate did.
    Time way_back{};
    topology_.each_port(connection.to_node, connection.from_node,
                        [&](PortId back) { way_back += ports_[back].wait(now); });
    events_.add(through + way_back, EventKind::acknowledged, keep(packet));
    connection.at_sender -= packet.size;
    fill_window(packet.connection, now);
  }
  if (packet.ends == none) {
    return std::nullopt;
  }
  // After a wait at an uplink it has long left, but no event may lie in the past.
  return Delivery{queued_[packet.ends].piece, std::max(packet.left_sender, now),
                  through + connection.path.latency};
}

void Network::acknowledged(PacketId id, Time now) {
  const Packet packet = packets_[id];
  free_packets_.push_back(id);
  Connection& connection = connections_[packet.connection];
  connection.unacknowledged -= packet.size;
  if (connection.first != none && connection.window < largest_window) {
    connection.window += packet.size;
  }
  fill_window(packet.connection, now);
}

}  // namespace collbench

#include "collectives/model/predictor/network.hpp"

#include <algorithm>
#include <utility>

#include "collectives/model/platform/nodes.hpp"

namespace collbench {
namespace {

// Without sockets: how far a sender may run ahead of its receiver's link.
constexpr Bytes backlog = 64 * KiB;
// With sockets, as in TCP's slow start: the window grows by what is acknowledged.
constexpr Bytes first_window = 16 * KiB;
constexpr Bytes largest_window = MiB;
// What one connection may have waiting for its own node's link.
constexpr Bytes sender_queue = 16 * KiB;

}  // namespace

Time Network::Link::serve(Time work, Time now) {
  clock = std::max(clock, now - allowance) + work;
  return std::max(clock, now);
}

Network::Network(const Platform& platform, EventQueue& events, Bytes packet_size)
    : platform_{platform},
      events_{events},
      packet_size_{packet_size},
      has_sockets_{platform.network_protocol.buffer > 0} {
  for (const Node& node : nodes_of(platform)) {
    outward_.push_back(link_of(node.link));
  }
  inward_ = outward_;
}

Network::Link Network::link_of(Rate rate) const {
  return {rate, rate.time_for(platform_.burst), rate.time_for(packet_size_),
          rate.time_for(backlog)};
}

void Network::reserve(std::size_t messages) {
  queued_.reserve(messages);
  connections_.reserve(std::min(messages, platform_.speeds.size() * platform_.speeds.size()));
}

// A pair that was measured faster than one of its links has the last word.
Time Network::work_at(const Link& link, const Packet& packet) const {
  return std::min(packet.work,
                  packet.size == packet_size_ ? link.full_packet : link.rate.time_for(packet.size));
}

Network::ConnectionId Network::connect(Rank from, Rank to) {
  const Path path = platform_.path(from, to);
  connections_.push_back(
      {.path = path,
       .from_node = platform_[from].node,
       .to_node = platform_[to].node,
       .own = platform_.share_node(from, to) ? Link{path.rate} : link_of(path.rate),
       .window = std::max(first_window, 2 * packet_size_)});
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
  Link& link = outward_[connections_[id].from_node];
  const Time wait = link.wait(now);
  packet.left_sender = link.serve(work_at(link, packet), now);
  if (wait == Time::zero()) {
    return cross_switch(packet, now);
  }
  events_.add(now + wait, EventKind::at_switch, keep(packet));
  return std::nullopt;
}

void Network::fill_window(ConnectionId id, Time now) {
  Connection& connection = connections_[id];
  Link& link = outward_[connection.from_node];
  while (connection.first != none && connection.unacknowledged < connection.window &&
         connection.at_sender < sender_queue) {
    Packet packet = cut_packet(id);
    connection.unacknowledged += packet.size;
    connection.at_sender += packet.size;
    const Time starts = now + link.wait(now);
    packet.left_sender = link.serve(work_at(link, packet), now);
    events_.add(starts, EventKind::at_switch, keep(packet));
  }
}

std::optional<Network::Delivery> Network::at_switch(PacketId id, Time now) {
  free_packets_.push_back(id);
  return cross_switch(Packet{packets_[id]}, now);
}

// The switch cuts through: the receiver's link takes a packet up when its first byte comes.
std::optional<Network::Delivery> Network::cross_switch(const Packet& packet, Time now) {
  Connection& connection = connections_[packet.connection];
  Link& link = inward_[connection.to_node];
  if (platform_.port_queue && link.clock > now) {
    overflows_a_queue_ |= link.wait(now) > link.rate.time_for(*platform_.port_queue);
  }
  const Time through = std::max({link.serve(work_at(link, packet), now),
                                 connection.own.serve(packet.work, now), packet.left_sender});
  if (!has_sockets_) {
    connection.resumes = std::max(packet.left_sender, through - link.full_backlog);
    connection.is_sending = connection.first != none;
    if (connection.is_sending) {
      events_.add(connection.resumes, EventKind::next_packet, packet.connection);
    }
  } else if (packet.size > 0) {
    // Only queues delay it. A window is taken to cover the latency, as the measured rate did.
    const Time way_back =
        outward_[connection.to_node].wait(now) + inward_[connection.from_node].wait(now);
    events_.add(through + way_back, EventKind::acknowledged, keep(packet));
    connection.at_sender -= packet.size;
    fill_window(packet.connection, now);
  }
  if (packet.ends == none) {
    return std::nullopt;
  }
  return Delivery{queued_[packet.ends].piece, packet.left_sender,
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

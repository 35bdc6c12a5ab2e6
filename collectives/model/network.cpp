#include "collectives/model/network.hpp"

#include <algorithm>

#include "collectives/model/nodes.hpp"

namespace collbench {
namespace {

// How far a sender may run ahead of its receiver's link, as a congestion window lets it.
constexpr Bytes backlog = 64 * KiB;

}  // namespace

Time Network::Link::serve(Time work, Time now) {
  clock = std::max(clock, now - allowance) + work;
  return std::max(clock, now);
}

Network::Network(const Platform& platform, EventQueue& events, Bytes packet_size)
    : platform_{platform}, events_{events}, packet_size_{packet_size} {
  for (const Node& node : nodes_of(platform)) {
    outward_.push_back(link_of(node.link));
  }
  inward_ = outward_;
}

void Network::reserve(std::size_t messages) {
  queued_.reserve(messages);
  connections_.reserve(std::min(messages, platform_.speeds.size() * platform_.speeds.size()));
}

// A pair that was measured faster than one of its links has the last word.
Time Network::work_at(const Link& link, const Connection& connection) const {
  return std::min(connection.packet_work, connection.packet == packet_size_
                                              ? link.full_packet
                                              : link.rate.time_for(connection.packet));
}

Network::ConnectionId Network::connect(Rank from, Rank to) {
  const Path path = platform_.path(from, to);
  connections_.push_back(
      {.path = path,
       .from_node = platform_[from].node,
       .to_node = platform_[to].node,
       .own = platform_.share_node(from, to) ? Link{path.rate} : link_of(path.rate),
       .window = platform_[to].link.time_for(backlog)});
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
  queued_.push_back({piece, piece.from});
  if (connection.first != none) {
    queued_[connection.last].behind = place;
    connection.last = place;
    return std::nullopt;
  }
  connection.first = place;
  connection.last = place;
  if (connection.resumes > now) {
    events_.add(connection.resumes, EventKind::next_packet, id);
    return std::nullopt;
  }
  return next_packet(id, now);
}

std::optional<Network::Delivery> Network::next_packet(ConnectionId id, Time now) {
  Connection& connection = connections_[id];
  const Queued& front = queued_[connection.first];
  connection.packet = std::min(packet_size_, front.piece.to - front.next_byte);
  // As a difference, so that rounding does not add up over a message's packets.
  connection.packet_work = connection.path.rate.time_for(front.next_byte + connection.packet) -
                           connection.path.rate.time_for(front.next_byte);
  Link& link = outward_[connection.from_node];
  const Time starts = link.clock;
  connection.packet_left = link.serve(work_at(link, connection), now);
  if (starts > now) {
    events_.add(starts, EventKind::at_switch, id);
    return std::nullopt;
  }
  return at_switch(id, now);
}

// The switch cuts through: the receiver's link takes a packet up when its first byte comes.
std::optional<Network::Delivery> Network::at_switch(ConnectionId id, Time now) {
  Connection& connection = connections_[id];
  Link& link = inward_[connection.to_node];
  if (platform_.port_queue && link.clock > now) {
    overflows_a_queue_ |= link.clock - now > link.rate.time_for(*platform_.port_queue);
  }
  const Time through =
      std::max({link.serve(work_at(link, connection), now),
                connection.own.serve(connection.packet_work, now), connection.packet_left});
  connection.resumes = std::max(connection.packet_left, through - connection.window);

  std::optional<Delivery> delivery;
  Queued& front = queued_[connection.first];
  front.next_byte += connection.packet;
  if (front.next_byte == front.piece.to) {
    delivery = {front.piece, connection.packet_left, through + connection.path.latency};
    connection.first = front.behind;
  }
  if (connection.first != none) {
    events_.add(connection.resumes, EventKind::next_packet, id);
  }
  return delivery;
}

}  // namespace collbench

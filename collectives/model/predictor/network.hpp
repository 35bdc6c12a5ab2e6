#pragma once

#include <optional>
#include <vector>

#include "collectives/model/platform/topology.hpp"
#include "collectives/model/predictor/events.hpp"

namespace collbench {

// The predictor's links: both ports of each link of the topology, and switches that drop nothing.
//
// A connection carries the data of one ordered pair of ranks in order, and links serve packets
// first come, first served. How many packets a connection may have under way decides its share:
// - Over sockets a congestion window, freed by acknowledgements that queue behind other data.
// - Otherwise one, so connections take turns, and one that is held up leaves its share to others.
class Network {
 public:
  using ConnectionId = std::int32_t;
  using PacketId = std::int32_t;

  // A sender must stay with unbuffered data until it has left. The links treat all parts alike.
  enum class Part : std::uint8_t { announcement, answer, unbuffered, buffered };

  // A message, or a part of one that travels by itself.
  struct Piece {
    std::int32_t message;
    Part part;
    Bytes from = 0;
    Bytes to = 0;
  };

  // Reported as soon as it is known, which is before it happens.
  struct Delivery {
    Piece piece;
    Time left_sender;
    Time arrives;
  };

  Network(const Platform& platform, EventQueue& events, Bytes packet_size);

  void reserve(std::size_t messages);
  ConnectionId connect(Rank from, Rank to);
  // Whether a real switch would have dropped packets by now.
  bool overflows_a_queue() const { return overflows_a_queue_; }

  std::optional<Delivery> send(ConnectionId id, Piece piece, Time now);
  // For the events of these names.
  std::optional<Delivery> at_switch(PacketId id, Time now);
  std::optional<Delivery> next_packet(ConnectionId id, Time now);
  void acknowledged(PacketId id, Time now);

 private:
  static constexpr std::int32_t none = -1;

  // A token bucket, as a clock that may lag behind the present by its burst allowance.
  struct Port {
    Rate rate;
    Time allowance{};
    Time full_packet{};
    Time full_backlog{};
    Time clock = Time::min();

    // Returns when the link is through with `work` that comes to it `now`.
    Time serve(Time work, Time now);
    Time wait(Time now) const { return std::max(clock, now) - now; }
  };

  struct Queued {
    Piece piece;
    Bytes next_byte;
    Time work_done;
    std::int32_t behind = none;
  };

  struct Connection {
    Path path;
    LinkId from_node;
    LinkId to_node;
    // Its uplink ports are those from here in uplink_ports_ up to the next `none`.
    std::int32_t first_uplink;
    // Holds a pair to its own rate where that is below both links'.
    Port own;
    Bytes window = 0;
    Bytes unacknowledged = 0;
    Bytes at_sender = 0;
    Time last_sent{};
    // Without sockets: when the next packet may follow the last.
    Time resumes{};
    bool is_sending = false;
    std::int32_t first = none;
    std::int32_t last = none;
  };

  struct Packet {
    ConnectionId connection;
    // The queued piece of which it is the last, or none.
    std::int32_t ends;
    Bytes size;
    // At the connection's own rate.
    Time work;
    Time left_sender{};
    // Where in uplink_ports_ it has got to, and when the uplinks before are through with it.
    std::int32_t next_uplink = 0;
    Time left_uplinks{};
  };

  Port port_of(Rate rate) const;
  Time work_at(const Port& port, const Packet& packet) const;
  Packet cut_packet(ConnectionId id);
  Bytes smallest_window() const;
  void shrink_idle_window(Connection& connection, Time now) const;
  void fill_window(ConnectionId id, Time now);
  PacketId keep(const Packet& packet);
  Time pass_port(Port& port, const Packet& packet, Time now);
  std::optional<Delivery> cross_switch(Packet packet, Time now);

  const Platform& platform_;
  EventQueue& events_;
  Bytes packet_size_;
  bool has_sockets_;
  Topology topology_;
  std::vector<Port> ports_;
  std::vector<PortId> uplink_ports_{none};
  std::vector<Connection> connections_;
  std::vector<Queued> queued_;
  std::vector<Packet> packets_;
  std::vector<PacketId> free_packets_;
  bool overflows_a_queue_ = false;
};

}  // namespace collbench

#pragma once

#include <optional>
#include <vector>

#include "collectives/model/events.hpp"
#include "collectives/model/platform.hpp"

namespace collbench {

// The predictor's links: one out of each node and one into it, around a switch that drops nothing.
//
// A connection carries the data of one ordered pair of ranks in order, a packet at a time, and
// links serve packets first come, first served. So connections take turns on a shared link, and
// one that is held up at its far end leaves its share to the others, much as under TCP.
class Network {
 public:
  using ConnectionId = std::int32_t;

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
  std::optional<Delivery> next_packet(ConnectionId id, Time now);
  std::optional<Delivery> at_switch(ConnectionId id, Time now);

 private:
  static constexpr std::int32_t none = -1;

  // A token bucket, as a clock that may lag behind the present by its burst allowance.
  struct Link {
    Rate rate;
    Time allowance{};
    Time full_packet{};
    Time clock = Time::min();

    // Returns when the link is through with `work` that comes to it `now`.
    Time serve(Time work, Time now);
  };

  struct Queued {
    Piece piece;
    Bytes next_byte;
    std::int32_t behind = none;
  };

  struct Connection {
    Path path;
    int from_node;
    int to_node;
    // Holds a pair to its own rate where that is below both links'.
    Link own;
    Time window{};
    Time resumes{};
    std::int32_t first = none;
    std::int32_t last = none;
    // Of the packet under way.
    Bytes packet = 0;
    Time packet_work{};
    Time packet_left{};
  };

  Link link_of(Rate rate) const {
    return {rate, rate.time_for(platform_.burst), rate.time_for(packet_size_)};
  }
  Time work_at(const Link& link, const Connection& connection) const;

  const Platform& platform_;
  EventQueue& events_;
  Bytes packet_size_;
  std::vector<Link> outward_;
  std::vector<Link> inward_;
  std::vector<Connection> connections_;
  std::vector<Queued> queued_;
  bool overflows_a_queue_ = false;
};

}  // namespace collbench

#pragma once

#include <cstdint>
#include <queue>
#include <vector>

#include "collectives/schedule/units.hpp"

namespace collbench {

// Events of one instant are taken in this order, and then by subject.
enum class EventKind : std::uint8_t {
  entry,        // of a rank into the call
  step_done,    // of a step
  at_switch,    // a connection's packet reaches the receiver's port
  next_packet,  // a connection may send again
  injection,    // a send step has paid its overhead
  clearance,    // the sender of a long message learns that the receive has started
  arrival,      // of a send step's last byte
};

struct Event {
  Time time;
  EventKind kind;
  std::int32_t subject;
};

class EventQueue {
 public:
  void add(Time time, EventKind kind, std::int32_t subject) {
    keys_.push(Key{time.count()} << 64 | Key{static_cast<int>(kind)} << 32 | subject);
  }

  bool empty() const { return keys_.empty(); }

  Event take_earliest() {
    const Key key = keys_.top();
    keys_.pop();
    return {Time{static_cast<std::int64_t>(key >> 64)}, static_cast<EventKind>(key >> 32),
            static_cast<std::int32_t>(key)};
  }

 private:
  // One integer, so that the heap compares without branching.
  using Key = __int128;

  std::priority_queue<Key, std::vector<Key>, std::greater<>> keys_;
};

}  // namespace collbench

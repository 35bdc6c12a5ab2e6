#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "collectives/base/units.hpp"

namespace collbench {

enum class EventKind : std::uint8_t {
  entry,         // of a rank into the call
  step_done,     // of a step
  at_switch,     // a packet reaches its next switch port
  next_packet,   // a connection without a window may send again
  acknowledged,  // a packet no longer counts against its connection's window
  injection,     // a send step has paid its overhead
  announcement,  // of a long message reaches its receiver
  answer,        // the receiver of a long or synchronous send replies
  clearance,     // that reply reaches the sender
  drained,       // an instalment of a long message has left its sender
  hand_over,     // the next one may follow
  arrival,       // of a send step's last byte
  turn,          // a shared core is free for what comes next
};

struct Event {
  Time time;
  EventKind kind;
  std::int32_t subject;
};

// A radix heap, which relies on time never running backwards. Events of one instant come out in
// the order in which they were added.
class EventQueue {
 public:
  void add(Time time, EventKind kind, std::int32_t subject) {
    file({time, kind, subject});
    ++size_;
  }

  bool empty() const { return size_ == 0; }

  Event take_earliest() {
    if (taken_ == buckets_[0].size()) {
      advance();
    }
    --size_;
    return buckets_[0][taken_++];
  }

 private:
  void file(const Event& event) {
    const auto difference = static_cast<std::uint64_t>(event.time.count() ^ now_.count());
    const auto bucket = static_cast<int>(std::bit_width(difference));
    buckets_[bucket].push_back(event);
    filled_ |= std::uint64_t{1} << bucket;
  }

  void advance() {
    buckets_[0].clear();
    taken_ = 0;
    const int nearest = std::countr_zero(filled_ >> 1) + 1;
    filled_ ^= std::uint64_t{1} << nearest;
    now_ = std::ranges::min(buckets_[nearest], {}, &Event::time).time;
    for (const Event& event : buckets_[nearest]) {
      file(event);
    }
    buckets_[nearest].clear();
  }

  // By the highest bit in which an event's time differs from the present.
  std::array<std::vector<Event>, 64> buckets_;
  std::uint64_t filled_ = 0;
  Time now_{};
  std::size_t taken_ = 0;
  std::size_t size_ = 0;
};

}  // namespace collbench

#pragma once

#include <algorithm>

#include "collectives/schedule/schedule.hpp"

namespace collbench {

// Enough to hide a rendezvous handshake behind the segments before it.
inline constexpr std::int64_t segments_in_flight = 4;

// Cuts a message into pieces of whole elements. An empty message has none.
class Segments {
 public:
  // A `segment` of 0 leaves the message whole.
  Segments(Bytes total, Bytes segment, Bytes element_size = 1)
      : total_{total},
        // The count is capped because each piece costs a step and a tag, and MPI promises only
        // 32,767 tags.
        size_{divide_up(std::max({segment == 0 ? total : std::min(segment, total),
                                  divide_up(total, max_segments), Bytes{1}}),
                        element_size) *
              element_size} {}

  std::int64_t count() const { return divide_up(total_, size_); }
  // Of every piece but the last.
  Bytes size() const { return size_; }
  Range of(Range whole, std::int64_t index) const {
    return whole.slice(index * size_, std::min(size_, total_ - index * size_));
  }

 private:
  static constexpr std::int64_t max_segments = 8192;

  Bytes total_;
  Bytes size_;
};

}  // namespace collbench

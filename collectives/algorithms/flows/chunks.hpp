#pragma once

#include <algorithm>

#include "collectives/schedule/schedule.hpp"

namespace collbench {

// Cuts a message into a given number of near-equal chunks of whole elements. With fewer elements
// than chunks, the last ones are empty.
class Chunks {
 public:
  Chunks(Bytes total, int count, Bytes element_size = 1)
      : element_size_{element_size},
        elements_each_{total / element_size / count},
        longer_chunks_{total / element_size % count} {}

  // Chunks `first` to `end` - 1 together.
  Range of(Range whole, int first, int end) const {
    return whole.slice(start(first), start(end) - start(first));
  }
  Range of(Range whole, int index) const { return of(whole, index, index + 1); }

 private:
  Bytes start(std::int64_t index) const {
    return (index * elements_each_ + std::min(index, longer_chunks_)) * element_size_;
  }

  Bytes element_size_;
  std::int64_t elements_each_;
  std::int64_t longer_chunks_;
};

}  // namespace collbench

#pragma once

#include <numeric>
#include <vector>

#include "collectives/base/units.hpp"

namespace collbench {

// One block for each rank, packed in rank order: an allgatherv's output, or a reduce_scatter's
// input.
class Shares {
 public:
  explicit Shares(const std::vector<Bytes>& sizes) : offsets_(sizes.size() + 1) {
    std::partial_sum(sizes.begin(), sizes.end(), offsets_.begin() + 1);
  }

  // Of the rank after the last, the total.
  Bytes offset_of(Rank rank) const { return offsets_[rank]; }

 private:
  std::vector<Bytes> offsets_;
};

}  // namespace collbench

#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>

#include "collectives/runtime/communicator.hpp"
#include "collectives/schedule/problem.hpp"

namespace collbench {

// A value for each of library_collectives().
template <class Value>
class ByCollective {
 public:
  Value& operator[](Collective collective) { return values_[static_cast<int>(collective)]; }
  const Value& operator[](Collective collective) const {
    return values_[static_cast<int>(collective)];
  }

 private:
  std::array<Value, static_cast<int>(Collective::alltoallv) + 1> values_{};
};

// What became of one rank's calls.
struct Tally {
  struct Line {
    std::int64_t handled = 0;
    std::int64_t passed_on = 0;
    std::int64_t plans = 0;
    // Without parameters, which keeps the set small.
    std::set<std::string> families;
  };

  ByCollective<Line> lines;
  std::int64_t adaptations = 0;

  void add(const Tally& other);
};

// Collective. Rank 0 writes the sums over all ranks to standard error.
void print_report(const Tally& tally, const Communicator& ranks);

}  // namespace collbench

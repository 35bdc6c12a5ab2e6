#pragma once

#include <algorithm>
#include <vector>

#include "collectives/engine/arguments/sides.hpp"
#include "collectives/model/platform/platform.hpp"

namespace collbench {

// Work of ours is paid for by calls that take this many times as long. A program that gains nothing
// by it then loses 4%.
inline constexpr int payback_factor = 25;

// What a communicator's calls take, and what our work for them costs. The figures are rough, but
// they come from no clock, so all ranks have the same.
class CallCosts {
 public:
  CallCosts() = default;
  // `members` are the communicator's ranks on the platform.
  CallCosts(const Platform& platform, const std::vector<Rank>& members);

  bool spans_nodes() const { return spans_nodes_; }
  // False on links so slow that a copy is lost in the time on the wire.
  bool does_packing_show() const;

  // Both err on the short side. `bytes` is CallLayout's.
  [[gnu::always_inline]] Time transfer(Collective collective, Bytes bytes) const {
    const bool is_per_peer =
        sends_a_block_per_peer(collective) || receives_a_block_per_peer(collective);
    const int blocks = is_per_peer && !has_shares(collective) ? ranks_ - 1 : 1;
    return std::min(std::min(bytes, longest) * blocks, longest) * per_kib_ / KiB;
  }
  [[gnu::always_inline]] Time call(Collective collective, Bytes bytes) const {
    // With a root no rank waits for an answer, so calls in a row overlap.
    return (has_root(collective) ? agreement_ / 3 : agreement_) + transfer(collective, bytes);
  }

  // Of finding a rule and building this rank's steps.
  Time plan() const;
  // Of exchanging tags, making a shared window and making the first plan.
  Time set_up() const;
  // Of playing a call's candidates through the cost model.
  Time pricing() const;

 private:
  // It pays for anything, and its time fits an integer.
  static constexpr Bytes longest = GiB;

  int ranks_ = 1;
  bool spans_nodes_ = false;
  bool shares_memory_ = false;
  // Of one small allreduce.
  Time agreement_{};
  Time per_kib_{};
};

}  // namespace collbench

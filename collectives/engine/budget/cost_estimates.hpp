#pragma once

#include <vector>

#include "collectives/engine/arguments/call_layout.hpp"
#include "collectives/model/platform/platform.hpp"

namespace collbench {

// Our own work is paid for once the MPI library has had calls that take this many times as long. A
// program that ends just then has lost a twentieth, and any longer one less.
inline constexpr int payback_factor = 20;

// What a communicator's calls take in the MPI library, and what our work for them costs. The
// figures are rough, but they come from no clock, so all ranks have the same.
class CostEstimates {
 public:
  CostEstimates() = default;
  // For ranks on one node.
  explicit CostEstimates(int ranks);
  // `members` are the communicator's ranks on the platform.
  CostEstimates(const Platform& platform, const std::vector<Rank>& members);

  bool spans_nodes() const { return spans_nodes_; }

  // Errs on the short side. `bytes` is CallLayout's.
  Time library_call(Collective collective, Bytes bytes) const;
  // One small allreduce.
  Time agreement() const { return rounds_ * message_; }

  // Even finding a call's bytes shows beside a short one. So many calls after it are taken to be
  // like it, unseen.
  std::int64_t calls_between_looks(Time call) const;

  // Making and freeing one.
  Time engine() const;
  // Exchanging tags and making a shared window, which a communicator's first plan needs.
  Time set_up() const;
  // Finding a rule and building this rank's steps.
  Time plan() const;
  // A first guess at playing the candidates through the cost model.
  Time pricing() const;

  // What a call that is not in the call cache costs this rank, with its packing. Ranks may differ.
  Time handling(Collective collective, const CallLayout& layout) const;
  // False on a network so slow that this never shows.
  bool can_handling_matter() const;

 private:
  Bytes moved_by_busiest(Collective collective, Bytes bytes) const;

  int ranks_ = 1;
  int rounds_ = 0;
  bool spans_nodes_ = false;
  bool shares_memory_ = false;
  Time message_{};
  Rate rate_;
};

}  // namespace collbench

#pragma once

#include <vector>

#include "collectives/model/platform/platform.hpp"
#include "collectives/schedule/problem.hpp"

namespace collbench {

// A tree in breadth-first order, as each place's number of children.
using Fanouts = std::vector<int>;

struct PipelineCost {
  // Until the first segment is all the way through.
  Time fill{};
  // From one segment to the next, at the busiest link or CPU.
  Time period{};
  Time total{};
};

// Prices trees over the same nodes for bcast, reduce or allreduce and one segment size, in closed
// form: the predictor would take too long over the hundreds of candidates that a plan compares.
// It counts on no burst allowance, which would flatter deep trees.
class PipelinePricer {
 public:
  PipelinePricer(const Problem& problem, const std::vector<RankSpeed>& places, Bytes segment);

  PipelineCost price(const Fanouts& fanouts) const;

 private:
  // What one segment costs a place.
  struct Costs {
    Time link;
    Time latency;
    // CPU time, for each child and for the parent.
    Time per_child;
    Time for_parent;
  };

  int directions_;
  // A whole message that is too long to be sent eagerly goes down to one child at a time.
  bool in_turns_;
  Bytes bytes_;
  Bytes segment_;
  std::vector<Costs> costs_;
};

}  // namespace collbench

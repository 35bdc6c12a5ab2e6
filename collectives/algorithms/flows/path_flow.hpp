#pragma once

#include "collectives/algorithms/plan.hpp"
#include "collectives/algorithms/trees/rack_paths.hpp"

namespace collbench {

inline constexpr Parameters path_flow_defaults{.segment = 0, .window = 2};

// Every rank's block travels along its own path (see RackPaths), all at once and in rounds. An
// allgather spreads a block from its owner, and a reduce_scatter collects it towards its owner.
// The largest block has a segment in every round, and smaller ones spread theirs over the rounds.
class PathFlow {
 public:
  // One segment's passage through a rank. A peer is no_rank at the path's end.
  struct Hop {
    Rank owner;
    Rank from;
    Rank to;
    // Within the owner's block.
    Bytes offset;
    Bytes size;
  };

  explicit PathFlow(const Request& request);

  // By round, and within one in an order on which both ends of every message agree.
  std::vector<std::vector<Hop>> hops_of(const Problem& problem, Rank rank) const;
  // A segment sets out only when the round so many before it is done at its first rank. The links
  // themselves then set the pace, and no rate need be known.
  std::int64_t window() const { return window_; }
  std::string detail() const;

 private:
  RackPaths paths_;
  Bytes segment_;
  std::int64_t rounds_;
  std::int64_t window_;
};

}  // namespace collbench

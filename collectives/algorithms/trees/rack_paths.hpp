#pragma once

#include <vector>

#include "collectives/model/platform/topology.hpp"

namespace collbench {

// For each rank's block, a path through all ranks that enters each rack and each node once.
//
// With the ranks lined up rack by rack, a block's path ends a fixed number of places before its
// owner, in another rack. Each rack then ends as many paths as it starts, so every link carries out
// exactly as many blocks as it must carry in. On one switch the paths make a ring.
//
//     rack A: 0 1    rack B: 2 3    rack C: 4 5
//     block 0:  0 1 | 2 3 | 5 4     block 3:  3 2 | 5 4 | 0 1
//
// A rank finds its place on a path in the depth of the network's tree.
class RackPaths {
 public:
  explicit RackPaths(const Topology& topology);

  // no_rank at the path's ends.
  Rank before(Rank rank, Rank owner) const { return neighbour(rank, owner, End::last); }
  Rank after(Rank rank, Rank owner) const { return neighbour(rank, owner, End::first); }
  // How many ranks come before this one.
  int distance(Rank rank, Rank owner) const;

 private:
  // A rank, a node, a rack or the whole network. Ranks come first, under their own numbers.
  struct Group {
    int parent = -1;
    // Its place among its parent's children.
    int place = 0;
    // Its ranks' places in the line.
    int begin = 0;
    int end = 0;
    std::vector<int> children;
  };
  enum class End { first, last };
  // A path takes a group's children in turn from `first` on, but leaves `last` to the end.
  struct Tour {
    int first;
    int last;
    int count;

    int turn_of(int place) const;
    int place_at(int turn) const;
  };

  int add_group(const Topology& topology, LinkId link);
  int child_holding(const Group& group, int position) const;
  int end_position(Rank owner) const;
  Tour tour(int group, Rank owner) const;
  Rank neighbour(Rank rank, Rank owner, End end) const;

  std::vector<Group> groups_;
  int ranks_ = 0;
  int lined_up_ = 0;
  // The lowest group that holds all ranks, and the most ranks in one of its children.
  int top_ = 0;
  int largest_part_ = 0;
};

}  // namespace collbench

#pragma once

#include <vector>

#include "collectives/model/platform/topology.hpp"
#include "collectives/schedule/traffic.hpp"

namespace collbench {

// The pieces of one block that start in one round.
struct Fragment {
  Rank from = 0;
  Rank to = 0;
  std::int32_t round = 0;
  Bytes offset = 0;
  Bytes size = 0;
  // The size of each piece but the block's last.
  Bytes piece = 0;
  // How far into the round the ports beyond the sender's own are done with what was planned before.
  Time lag{};
};

// When the traffic between nodes travels, in rounds of one length. A port (one direction of a
// node's link or of an uplink) is given a piece only in a round in which it can start on it. What
// is left of that piece at the end of the round counts against the next.
struct Timetable {
  Time round_length{};
  // In order of rounds.
  std::vector<Fragment> fragments;
  // For each node, how long its link is busy sending.
  std::vector<Time> sending;
  // The busiest port's own work, which no plan can beat.
  Time bound{};
  // A block waits only while one of its ports is full or all are ahead, so on one switch this is
  // at most twice the bound.
  Time makespan{};

  int rounds() const { return fragments.empty() ? 0 : fragments.back().round + 1; }
};

// Blocks are cut into equal pieces of at most `segment`. A round lasts while the slowest port
// carries one segment, or longer if there would be too many.
Timetable make_timetable(const Traffic& traffic, const Topology& topology, Bytes segment);

}  // namespace collbench

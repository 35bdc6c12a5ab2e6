#pragma once

#include <vector>

#include "collectives/model/platform.hpp"
#include "collectives/schedule/traffic.hpp"

namespace collbench {

// The part of one message that travels in one round.
struct Fragment {
  Rank from = 0;
  Rank to = 0;
  std::int32_t round = 0;
  Bytes offset = 0;
  Bytes size = 0;
};

// When the traffic between nodes travels, in rounds of one length. No round gives a port (one
// direction of a node's link) more than it can carry in that time.
struct Timetable {
  Time round_length{};
  // In order of rounds.
  std::vector<Fragment> fragments;
  // The busiest port's own work, which no plan can beat.
  Time bound{};
  // At most twice the bound: a message waits only in rounds that fill one of its two ports.
  Time makespan{};

  int rounds() const { return fragments.empty() ? 0 : fragments.back().round + 1; }
};

// A round lasts while the slowest port carries `quantum`, or longer if that would take too many.
Timetable make_timetable(const Traffic& traffic, const Platform& platform, Bytes quantum);

}  // namespace collbench

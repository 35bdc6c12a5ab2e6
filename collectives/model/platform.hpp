#pragma once

#include <string>
#include <vector>

#include "collectives/schedule/units.hpp"

namespace collbench {

struct RankSpeed {
  // CPU time for each message, whatever its size.
  Time send_overhead{};
  Time receive_overhead{};
  // This rank's part of a path: a message between two nodes pays both ends' parts.
  Time latency{};
  // Payload rate of the node's link, in each direction. The ranks of a node share it.
  Rate link;
  Rate combine;
  // Nodes are numbered from 0 in the order of their lowest ranks.
  int node = 0;

  bool operator==(const RankSpeed&) const = default;
};

// The way from one rank to another, without the overheads at its ends.
struct Path {
  Time latency{};
  Rate rate;

  bool operator==(const Path&) const = default;
};

// How fast each rank of a communicator is. The switch is assumed never to be the bottleneck.
struct Platform {
  std::vector<RankSpeed> speeds;
  // What an idle link passes at once before its rate applies, as a token bucket does.
  Bytes burst = 0;
  // Between two ranks of one node. Its rate also prices local copies.
  Path within_node{Time{300}, Rate{8'000'000'000}};
  // Empty, or every ordered pair as measured, at [from * ranks + to].
  std::vector<Path> pairs;
  // What the hosts were, without their names: CPU model, fabric, ranks per node.
  std::string node_kind;

  int ranks() const { return static_cast<int>(speeds.size()); }
  int nodes() const;
  const RankSpeed& operator[](Rank rank) const { return speeds[rank]; }
  bool share_node(Rank one, Rank other) const { return speeds[one].node == speeds[other].node; }

  Path path(Rank from, Rank to) const;
  // From the start of a send until its receive is done, with nothing else going on.
  Time message_time(Rank from, Rank to, Bytes size) const;
  // The platform of a communicator made of these ranks, in this order.
  Platform subset(const std::vector<Rank>& members) const;

  bool operator==(const Platform&) const = default;
};

// Equal ranks, one a node, on 10 Gbit/s Ethernet: for when nothing is known.
Platform nominal_platform(int ranks);

// Rank r runs at speeds[r mod count] times its speed on `base`: overheads, link and combining.
Platform with_speeds(Platform base, const std::vector<double>& speeds);

// "1,1,0.25,0.25". Throws InputError.
std::vector<double> parse_speeds(std::string_view text);
// The shortest list that, repeated, gives these speeds.
std::string format_speeds(const std::vector<double>& speeds);

// Groups of ranks whose speeds differ by no more than measuring noise, fastest group first.
std::vector<std::vector<Rank>> speed_classes(const Platform& platform);

}  // namespace collbench

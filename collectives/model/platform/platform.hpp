#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectives/base/units.hpp"

namespace collbench {

// Of Open MPI over TCP, less room for its headers.
inline constexpr Bytes tcp_eager_limit = 64 * KiB - 128;

// CPU time that grows with a message's size.
struct ByteCost {
  std::int64_t picoseconds = 0;

  Time time_for(Bytes size) const {
    return Time{size / 1000 * picoseconds + size % 1000 * picoseconds / 1000};
  }
  auto operator<=>(const ByteCost&) const = default;
};

// More can only be a disturbed measurement, or a slip in a file.
inline constexpr ByteCost max_byte_cost{10'000'000};

// What a message costs the rank at one of its ends.
struct Overheads {
  Time send{};
  Time receive{};
  // The least time from the start of one send to the start of the next.
  Time gap{};
  ByteCost send_per_byte;
  ByteCost receive_per_byte;

  bool operator==(const Overheads&) const = default;
};

// How the MPI library moves messages over one kind of path.
struct Protocol {
  // A longer message is announced, and travels once its receiver has answered.
  Bytes eager_limit = tcp_eager_limit;
  // How much of such a message leaves with the announcement.
  Bytes sent_ahead = tcp_eager_limit;
  // How much the system takes off a sender's hands and moves by itself, as a socket does.
  Bytes buffer = 0;
  // Dependent progress: this end plays its part only while it is inside MPI.
  bool needs_sender = true;
  bool needs_receiver = true;

  bool operator==(const Protocol&) const = default;
};

// For a node or a rack that hangs from the top switch.
inline constexpr int no_rack = -1;

// A switch with nodes or other racks below it.
struct Rack {
  // Payload rate of the link to the switch above, in each direction.
  Rate uplink;
  Time latency{};
  int parent = no_rack;

  bool operator==(const Rack&) const = default;
};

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
  // As in Overheads.
  Time gap{};
  ByteCost send_per_byte;
  ByteCost receive_per_byte;
  // An index into Platform::racks, the same for all ranks of a node.
  int rack = no_rack;

  // How long this rank takes to put so much on the wire, or to take it off.
  Time wire_time(Bytes size) const { return link.time_for(size); }

  bool operator==(const RankSpeed&) const = default;
};

// The way from one rank to another, without the overheads at its ends.
struct Path {
  Time latency{};
  Rate rate;

  bool operator==(const Path&) const = default;
};

// How fast each rank of a communicator is, and the links between them. No switch is taken to be
// a bottleneck itself. Planners and models see the links through Topology.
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
  Protocol network_protocol;
  Protocol node_protocol;
  // For messages within a node. None: as for any other message of the rank.
  std::optional<Overheads> node_overheads;
  // How much may wait at a switch port before packets are lost. None: no loss is known.
  std::optional<Bytes> port_queue;
  // Empty for one switch. Their parents form no cycle.
  std::vector<Rack> racks;
  // False if calibration saw traffic held up in a way that no tree of links explains. The links
  // then give no bound.
  bool fits_a_tree = true;
  // If all nodes take turns on the cores of one machine, as in the lab: how many those are.
  std::optional<int> shared_cores;

  int ranks() const { return static_cast<int>(speeds.size()); }
  int nodes() const;
  bool shares_cores() const { return shared_cores && *shared_cores < ranks(); }
  const RankSpeed& operator[](Rank rank) const { return speeds[rank]; }
  bool share_node(Rank one, Rank other) const { return speeds[one].node == speeds[other].node; }

  Path path(Rank from, Rank to) const;
  const Protocol& protocol(Rank from, Rank to) const {
    return share_node(from, to) ? node_protocol : network_protocol;
  }
  // What `rank` pays for messages to and from `peer`.
  Overheads overheads(Rank rank, Rank peer) const;
  // From the start of a send until its receive is done under LogGP, with nothing else going on.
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

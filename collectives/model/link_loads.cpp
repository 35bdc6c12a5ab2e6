#include "collectives/model/link_loads.hpp"

#include <algorithm>
#include <utility>

namespace collbench {
namespace {

std::vector<Bytes> counted_loads(const Problem& problem, const Topology& topology) {
  std::vector<Bytes> by_port(topology.port_count());
  // Copies of one block need to cross a port only once.
  const bool sends_copies = problem.spec().input == Input::one_block;
  std::vector<Rank> last_sender(topology.port_count(), no_rank);
  for (Rank from = 0; from < problem.ranks; ++from) {
    for (const Block& block : problem.traffic->sent_by(from)) {
      const Bytes size = problem.is_receiver(block.peer) ? block.size : 0;
      topology.each_port(topology.node_of(from), topology.node_of(block.peer), [&](PortId port) {
        const bool has_crossed = std::exchange(last_sender[port], from) == from && sends_copies;
        by_port[port] += has_crossed ? 0 : size;
      });
    }
  }
  std::vector<Bytes> loads;
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    loads.push_back(std::max(by_port[up_port(link)], by_port[down_port(link)]));
  }
  return loads;
}

// Copies of one block, and blocks that can be reduced, need to cross a link only once.
std::vector<Bytes> regular_loads(const Problem& problem, const Topology& topology) {
  struct Count {
    Bytes sources = 0;
    Bytes receivers = 0;
  };
  std::vector<Count> below(topology.link_count());
  Count all;
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    const Count own{problem.is_source(rank) ? 1 : 0, problem.is_receiver(rank) ? 1 : 0};
    all = {all.sources + own.sources, all.receivers + own.receivers};
    for (LinkId link = topology.node_of(rank); link != no_link; link = topology[link].parent) {
      below[link] = {below[link].sources + own.sources, below[link].receivers + own.receivers};
    }
  }
  const auto crossing = [&](Bytes sources, Bytes receivers) {
    const bool is_personal = problem.spec().input == Input::block_per_receiver;
    return (combines(problem.collective) ? std::min<Bytes>(sources, 1) : sources) *
           (is_personal ? receivers : std::min<Bytes>(receivers, 1)) * problem.bytes;
  };
  std::vector<Bytes> loads;
  for (const auto [sources, receivers] : below) {
    loads.push_back(std::max(crossing(sources, all.receivers - receivers),
                             crossing(all.sources - sources, receivers)));
  }
  return loads;
}

// Every share is spread from its owner to all, or collected from all towards its owner.
std::vector<Bytes> share_loads(const Problem& problem, const Topology& topology) {
  std::vector<Bytes> loads(topology.link_count());
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    for (LinkId link = topology.node_of(rank); link != no_link; link = topology[link].parent) {
      loads[link] += problem.share_size(rank);
    }
  }
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    const Bytes beyond = problem.share_offset(problem.ranks) - loads[link];
    loads[link] = topology[link].ranks_below < problem.ranks ? std::max(loads[link], beyond) : 0;
  }
  return loads;
}

// Groups of nodes that together hold all ranks, each behind one link.
struct Partition {
  std::int64_t groups = 0;
  std::int64_t total_rate = 0;

  Partition operator+(Partition other) const {
    return {groups + other.groups, total_rate + other.total_rate};
  }
};

// Rises with a partition's bound, and is 0 where that equals the bound of `best`.
__int128 bound_gain(Partition partition, Partition best) {
  return __int128{partition.groups - 1} * best.total_rate -
         __int128{best.groups - 1} * partition.total_rate;
}

// One step of Dinkelbach's method. Below each switch, a rack is one group or is taken apart,
// whichever adds more. The nodes beyond the switch's own uplink are one more group.
Partition improve(Partition best, const Topology& topology) {
  Partition found = best;
  std::vector<Partition> below(topology.link_count());
  const auto take_apart = [&](LinkId uplink, Partition outside) {
    Partition inside;
    for (const LinkId child : topology.children(uplink)) {
      inside = inside + below[child];
    }
    found = bound_gain(inside + outside, best) > bound_gain(found, best) ? inside + outside : found;
    return inside;
  };
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    const Partition whole{1, topology[link].rate.bytes_per_second};
    const Partition apart = topology.is_uplink(link) ? take_apart(link, whole) : whole;
    below[link] = bound_gain(apart, best) > bound_gain(whole, best) ? apart : whole;
  }
  take_apart(no_link, {});
  return found;
}

// For all of k groups to get the reduction of all, each element must make 2(k - 1) crossings.
Time allreduce_partition_bound(Bytes size, const Topology& topology) {
  Partition best{1, 1};
  for (Partition next = improve(best, topology); bound_gain(next, best) > 0;
       next = improve(best, topology)) {
    best = next;
  }
  return Rate{best.total_rate}.time_for(2 * (best.groups - 1) * size);
}

}  // namespace

std::vector<Bytes> min_link_loads(const Problem& problem, const Topology& topology) {
  if (!has_size(problem.collective)) {
    return std::vector<Bytes>(topology.link_count());
  }
  if (has_shares(problem.collective)) {
    return share_loads(problem, topology);
  }
  return (has_traffic(problem.collective) ? counted_loads : regular_loads)(problem, topology);
}

Time link_bound(const Problem& problem, const Topology& topology) {
  const std::vector<Bytes> loads = min_link_loads(problem, topology);
  Time longest =
      problem.spec().passes == 2 ? allreduce_partition_bound(problem.bytes, topology) : Time{};
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    longest = std::max(longest, topology[link].rate.time_for(loads[link]));
  }
  return longest;
}

}  // namespace collbench

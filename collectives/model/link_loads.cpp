#include "collectives/model/link_loads.hpp"

#include <algorithm>
#include <utility>

namespace collbench {
namespace {

// Calls `visit` with each link between a group's rank and the top switch.
template <class Visit>
void each_link_above(Rank rank, const Group& group, const Topology& topology, Visit visit) {
  for (LinkId link = topology.node_of(group.members[rank]); link != no_link;
       link = topology[link].parent) {
    visit(link);
  }
}

// By link, how many of the group's ranks are below it.
std::vector<int> members_below(const Group& group, const Topology& topology) {
  std::vector<int> below(topology.link_count());
  for (Rank rank = 0; rank < group.problem.ranks; ++rank) {
    each_link_above(rank, group, topology, [&](LinkId link) { ++below[link]; });
  }
  return below;
}

void add_counted_loads(std::vector<Bytes>& by_port, const Group& group, const Topology& topology) {
  const Problem& problem = group.problem;
  const auto node_of = [&](Rank rank) { return topology.node_of(group.members[rank]); };
  // Copies of one block need to cross a port only once.
  const bool sends_copies = problem.spec().input == Input::one_block;
  std::vector<Rank> last_sender(topology.port_count(), no_rank);
  for (Rank from = 0; from < problem.ranks; ++from) {
    for (const Block& block : problem.traffic->sent_by(from)) {
      const Bytes size = problem.is_receiver(block.peer) ? block.size : 0;
      topology.each_port(node_of(from), node_of(block.peer), [&](PortId port) {
        const bool has_crossed = std::exchange(last_sender[port], from) == from && sends_copies;
        by_port[port] += has_crossed ? 0 : size;
      });
    }
  }
}

// Copies of one block, and blocks that can be reduced, need to cross a link only once.
void add_regular_loads(std::vector<Bytes>& by_port, const Group& group, const Topology& topology) {
  const Problem& problem = group.problem;
  struct Count {
    Bytes sources = 0;
    Bytes receivers = 0;
    RankRange span;
  };
  std::vector<Count> below(topology.link_count());
  Count all;
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    const auto add_to = [&](Count& count) {
      count = {count.sources + (problem.is_source(rank) ? 1 : 0),
               count.receivers + (problem.is_receiver(rank) ? 1 : 0),
               {count.span.count() == 0 ? rank : count.span.first, rank + 1}};
    };
    add_to(all);
    each_link_above(rank, group, topology, [&](LinkId link) { add_to(below[link]); });
  }
  const auto crossing = [&](Bytes sources, Bytes receivers) {
    const bool is_personal = problem.spec().input == Input::block_per_receiver;
    return (combines(problem.collective) ? std::min<Bytes>(sources, 1) : sources) *
           (is_personal ? receivers : std::min<Bytes>(receivers, 1)) * problem.bytes;
  };
  // In a scan nothing enters the first ranks, and nothing leaves the last.
  const bool is_scan = problem.spec().sources == Sources::up_to_self ||
                       problem.spec().sources == Sources::before_self;
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    const auto [sources, receivers, span] = below[link];
    if (!is_scan || span.first + sources < problem.ranks) {
      by_port[up_port(link)] += crossing(sources, all.receivers - receivers);
    }
    if (!is_scan || span.end > sources) {
      by_port[down_port(link)] += crossing(all.sources - sources, receivers);
    }
  }
}

// Every share is spread from its owner to all, or collected from all towards its owner.
void add_share_loads(std::vector<Bytes>& by_port, const Group& group, const Topology& topology) {
  const Problem& problem = group.problem;
  std::vector<Bytes> owned(topology.link_count());
  for (Rank rank = 0; rank < problem.ranks; ++rank) {
    each_link_above(rank, group, topology,
                    [&](LinkId link) { owned[link] += problem.share_size(rank); });
  }
  const std::vector<int> below = members_below(group, topology);
  const bool is_collected = combines(problem.collective);
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    if (below[link] > 0 && below[link] < problem.ranks) {
      const Bytes beyond = problem.share_offset(problem.ranks) - owned[link];
      by_port[up_port(link)] += is_collected ? beyond : owned[link];
      by_port[down_port(link)] += is_collected ? owned[link] : beyond;
    }
  }
}

std::vector<Bytes> busier_directions(std::span<const Group> groups, const Topology& topology) {
  std::vector<Bytes> by_port(topology.port_count());
  for (const Group& group : groups) {
    const Collective collective = group.problem.collective;
    if (has_shares(collective)) {
      add_share_loads(by_port, group, topology);
    } else if (has_traffic(collective)) {
      add_counted_loads(by_port, group, topology);
    } else if (has_size(collective)) {
      add_regular_loads(by_port, group, topology);
    }
  }
  std::vector<Bytes> loads(topology.link_count());
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    loads[link] = std::max(by_port[up_port(link)], by_port[down_port(link)]);
  }
  return loads;
}

// Sets of nodes that together hold all ranks, each behind one link.
struct Partition {
  // A set counts once for each group that has a rank in it.
  std::int64_t sets = 0;
  std::int64_t total_rate = 0;

  Partition operator+(Partition other) const {
    return {sets + other.sets, total_rate + other.total_rate};
  }
};

// For all of k sets to get the reduction of all, each element must make 2(k - 1) crossings.
class AllreduceCuts {
 public:
  AllreduceCuts(std::span<const Group> groups, const Topology& topology)
      : topology_{topology},
        groups_{std::ssize(groups)},
        inside_(topology.link_count()),
        outside_(topology.link_count()) {
    for (const Group& group : groups) {
      const std::vector<int> below = members_below(group, topology);
      for (LinkId link = 0; link < topology.link_count(); ++link) {
        inside_[link] += below[link] > 0 ? 1 : 0;
        outside_[link] += below[link] < group.problem.ranks ? 1 : 0;
      }
    }
  }

  Time bound(Bytes size) const {
    Partition best{groups_, 1};
    for (Partition next = improve(best); gain(next, best) > 0; next = improve(best)) {
      best = next;
    }
    return Rate{best.total_rate}.time_for(2 * (best.sets - groups_) * size);
  }

 private:
  // Rises with a partition's bound, and is 0 where that equals the bound of `best`.
  __int128 gain(Partition partition, Partition best) const {
    return __int128{partition.sets - groups_} * best.total_rate -
           __int128{best.sets - groups_} * partition.total_rate;
  }

  // One step of Dinkelbach's method. Below each switch, a rack is one set or is taken apart,
  // whichever adds more. The nodes beyond the switch's own uplink are one more set.
  Partition improve(Partition best) const {
    Partition found = best;
    std::vector<Partition> below(topology_.link_count());
    const auto take_apart = [&](LinkId uplink, Partition outside) {
      Partition inside;
      for (const LinkId child : topology_.children(uplink)) {
        inside = inside + below[child];
      }
      found = gain(inside + outside, best) > gain(found, best) ? inside + outside : found;
      return inside;
    };
    for (LinkId link = 0; link < topology_.link_count(); ++link) {
      const std::int64_t rate = topology_[link].rate.bytes_per_second;
      const Partition whole{inside_[link], rate};
      const Partition apart =
          topology_.is_uplink(link) ? take_apart(link, {outside_[link], rate}) : whole;
      below[link] = gain(apart, best) > gain(whole, best) ? apart : whole;
    }
    take_apart(no_link, {});
    return found;
  }

  const Topology& topology_;
  std::int64_t groups_;
  // By link, the groups that have a rank below it, and beyond it.
  std::vector<int> inside_;
  std::vector<int> outside_;
};

}  // namespace

std::vector<Bytes> min_link_loads(const Problem& problem, const Topology& topology) {
  return busier_directions(std::array{whole_group(problem)}, topology);
}

Time link_bound(const Problem& problem, const Topology& topology) {
  return link_bound(std::array{whole_group(problem)}, topology);
}

Time link_bound(std::span<const Group> groups, const Topology& topology) {
  const std::vector<Bytes> loads = busier_directions(groups, topology);
  const Problem& any = groups[0].problem;
  Time longest = any.spec().passes == 2 ? AllreduceCuts{groups, topology}.bound(any.bytes) : Time{};
  for (LinkId link = 0; link < topology.link_count(); ++link) {
    longest = std::max(longest, topology[link].rate.time_for(loads[link]));
  }
  return longest;
}

}  // namespace collbench

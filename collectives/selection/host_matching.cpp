#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/model/groups.hpp"
#include "collectives/model/platform/topology.hpp"
#include "collectives/runtime/mpi/hardware.hpp"
#include "collectives/runtime/mpi/placement.hpp"
#include "collectives/selection/tuning.hpp"

namespace collbench {
namespace {

constexpr int unknown_node = -1;

// For each of the job's nodes, the tuned one on the same host. A name that several tuned nodes
// bear, as containers may, says nothing.
std::vector<int> match_hosts(const std::vector<std::string>& tuned,
                             const std::vector<std::string>& hosts) {
  std::map<std::string, int> node_named;
  for (int node = 0; node < std::ssize(tuned); ++node) {
    node_named[tuned[node]] = node_named.contains(tuned[node]) ? unknown_node : node;
  }
  std::vector<int> matches;
  for (const std::string& host : hosts) {
    matches.push_back(node_named.contains(host) ? node_named[host] : unknown_node);
  }
  return matches;
}

// Of two in the middle the slower, so that an unknown node is not trusted with many children.
LinkId typical_node(const Topology& topology) {
  std::vector<LinkId> nodes(topology.nodes());
  std::iota(nodes.begin(), nodes.end(), 0);
  std::ranges::stable_sort(nodes, {}, [&](LinkId node) { return topology[node].rate; });
  return nodes[(nodes.size() - 1) / 2];
}

Platform on_one_switch(Platform platform) {
  if (!platform.racks.empty()) {
    platform.pairs.clear();
  }
  platform.racks.clear();
  for (RankSpeed& speed : platform.speeds) {
    speed.rack = no_rack;
  }
  return platform;
}

}  // namespace

Platform fit_platform(const Tuning& tuning, const std::vector<int>& node_of_rank,
                      const std::vector<std::string>& host_of_node) {
  const Platform& tuned = tuning.platform;
  const std::vector<int> matches = match_hosts(tuning.hosts, host_of_node);
  const bool knows_no_host = std::ranges::count(matches, unknown_node) == std::ssize(matches);
  if (std::ranges::equal(tuned.speeds, node_of_rank, {}, &RankSpeed::node)) {
    // A platform file names no hosts, so its user vouches for them.
    if (tuning.hosts.empty() || tuning.hosts == host_of_node) {
      return tuned;
    }
    if (knows_no_host) {
      return on_one_switch(tuned);
    }
  }
  const Topology topology{tuned};
  const LinkId typical = typical_node(topology);
  Platform platform = tuned.subset({});
  platform.racks = tuned.racks;
  std::vector<std::size_t> seated(host_of_node.size());
  for (const int node : node_of_rank) {
    const std::vector<Rank>& alike =
        topology.ranks_on(matches[node] == unknown_node ? typical : matches[node]);
    platform.speeds.push_back(tuned[alike[seated[node]++ % alike.size()]]);
    platform.speeds.back().node = node;
    // A guess at its rack would put its traffic on an uplink that it may never use.
    if (matches[node] == unknown_node) {
      platform.speeds.back().rack = no_rack;
    }
  }
  return without_idle_racks(std::move(platform));
}

Platform fit_tuning(const Tuning& tuning, const Communicator& world) {
  const Placement placement = find_placement(world);
  const std::string kind = describe_node_kind(world, placement);
  if (world.any(!is_same_node_kind(tuning.platform.node_kind, kind))) {
    throw InputError(
        fmt::format("the tuning file was made for another kind of node: its node_kind is '{}', "
                    "and this job's is '{}'; run `collbench tune` here",
                    tuning.platform.node_kind, kind));
  }
  return fit_platform(tuning, placement.node_of, host_names(world, placement.leaders));
}

Platform platform_of_communicator(const Tuning& tuning, const Platform& job,
                                  const std::vector<Rank>& members) {
  for (const CommunicatorSet& set : tuning.communicators) {
    if (set.size() > 1 && job.ranks() == tuning.platform.ranks() &&
        std::ranges::find(set, members) != set.end()) {
      return with_shared_links(job, set).subset(members);
    }
  }
  return job.subset(members);
}

std::vector<std::string> host_names(const Communicator& ranks, const std::vector<Rank>& wanted) {
  char host[MPI_MAX_PROCESSOR_NAME] = "";
  int length = 0;
  check_mpi(PMPI_Get_processor_name(host, &length));
  const bool is_wanted = std::ranges::find(wanted, ranks.rank()) != wanted.end();
  std::vector<std::string> names =
      split(ranks.allgatherv(is_wanted ? std::string{host} + "\n" : ""), '\n');
  names.pop_back();
  return names;
}

}  // namespace collbench

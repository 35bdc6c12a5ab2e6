#include "collectives/algorithms/trees/pipeline_nodes.hpp"

#include <algorithm>
#include <numeric>

#include "collectives/model/platform/simplified.hpp"

namespace collbench {
namespace {

std::vector<std::vector<Rank>> ranks_by_node(const Topology& topology, const Problem& problem) {
  std::vector<std::vector<Rank>> nodes;
  for (Rank rank = 0; topology.nodes() == 1 && rank < problem.ranks; ++rank) {
    nodes.push_back({rank});
  }
  for (LinkId node = 0; topology.nodes() > 1 && node < topology.nodes(); ++node) {
    std::vector<Rank>& ranks = nodes.emplace_back(topology.ranks_on(node));
    if (node == topology.node_of(problem.root)) {
      std::rotate(ranks.begin(), std::ranges::find(ranks, problem.root), ranks.end());
    }
  }
  return nodes;
}

PipelineNodes nodes_led_by(std::vector<std::vector<Rank>> ranks, Platform leaders) {
  Topology topology{leaders};
  return {std::move(ranks), std::move(leaders), std::move(topology)};
}

}  // namespace

PipelineNodes pipeline_nodes_of(const Problem& problem, const Platform& platform) {
  auto ranks = ranks_by_node(Topology{platform}, problem);
  std::vector<Rank> leaders;
  std::ranges::transform(ranks, std::back_inserter(leaders), [](const auto& r) { return r[0]; });
  PipelineNodes found =
      nodes_led_by(std::move(ranks), without_noise(as_separate_nodes(platform, leaders)));

  std::vector<LinkId> order(leaders.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](LinkId node) {
    return std::pair{has_root(problem.collective) && leaders[node] == problem.root,
                     feeding_rate(problem, found, node)};
  });
  std::vector<std::vector<Rank>> in_order;
  for (const LinkId node : order) {
    in_order.push_back(std::move(found.ranks[node]));
  }
  return nodes_led_by(std::move(in_order), found.leaders.subset(order));
}

Rate feeding_rate(const Problem& problem, const PipelineNodes& nodes, LinkId link) {
  const Rate rate = nodes.topology[link].rate;
  return combines(problem.collective) && !nodes.topology.is_uplink(link)
             ? std::min(rate, nodes.leaders[link].combine)
             : rate;
}

void attach_members(Tree& tree, const PipelineNodes& nodes, Tree (*shape)(int)) {
  for (const std::vector<Rank>& ranks : nodes.ranks) {
    if (ranks.size() == 1) {
      continue;
    }
    const Tree local = shape(static_cast<int>(ranks.size()));
    for (Rank parent = 0; parent < local.ranks(); ++parent) {
      for (const Rank child : local.children(parent)) {
        tree.attach(ranks[child], ranks[parent]);
      }
    }
  }
}

}  // namespace collbench

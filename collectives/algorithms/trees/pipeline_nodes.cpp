#include "collectives/algorithms/trees/pipeline_nodes.hpp"

#include <algorithm>

#include "collectives/model/platform/nodes.hpp"

namespace collbench {
namespace {

constexpr int link_noise_percent = 10;
constexpr int combine_noise_percent = 90;

// Gives each group of near-equal rates its median.
void smooth(std::vector<PipelineNode>& nodes, Rate RankSpeed::*field, int noise_percent) {
  std::vector<Rate*> rates;
  for (PipelineNode& node : nodes) {
    rates.push_back(&(node.speed.*field));
  }
  std::ranges::sort(rates, {}, [](const Rate* rate) { return *rate; });
  for (auto first = rates.begin(); first != rates.end();) {
    const Rate limit{(*first)->bytes_per_second * (100 + noise_percent) / 100};
    const auto end = std::find_if(first, rates.end(), [&](Rate* rate) { return *rate > limit; });
    const Rate median = *first[(end - first) / 2];
    for (; first != end; ++first) {
      **first = median;
    }
  }
}

}  // namespace

std::vector<PipelineNode> pipeline_nodes_of(const Platform& platform, Rank root) {
  std::vector<PipelineNode> nodes;
  if (platform.nodes() == 1) {
    for (Rank rank = 0; rank < platform.ranks(); ++rank) {
      RankSpeed& speed = nodes.emplace_back(PipelineNode{{rank}, platform[rank]}).speed;
      speed.link = platform.within_node.rate;
      speed.latency = platform.within_node.latency / 2;
    }
  } else {
    for (auto& [ranks, link] : nodes_of(platform)) {
      if (platform.share_node(ranks.front(), root)) {
        std::rotate(ranks.begin(), std::ranges::find(ranks, root), ranks.end());
      }
      const Rank leader = ranks.front();
      nodes.emplace_back(PipelineNode{std::move(ranks), platform[leader]}).speed.link = link;
    }
  }
  smooth(nodes, &RankSpeed::link, link_noise_percent);
  smooth(nodes, &RankSpeed::combine, combine_noise_percent);
  return nodes;
}

void attach_members(Tree& tree, const std::vector<PipelineNode>& nodes, Tree (*shape)(int)) {
  for (const PipelineNode& node : nodes) {
    if (node.ranks.size() == 1) {
      continue;
    }
    const Tree local = shape(static_cast<int>(node.ranks.size()));
    for (Rank parent = 0; parent < local.ranks(); ++parent) {
      for (const Rank child : local.children(parent)) {
        tree.attach(node.ranks[child], node.ranks[parent]);
      }
    }
  }
}

}  // namespace collbench

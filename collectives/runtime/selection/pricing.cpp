#include "collectives/runtime/selection/pricing.hpp"

#include <algorithm>

#include "collectives/model/nodes.hpp"
#include "collectives/model/predictor.hpp"
#include "collectives/schedule/errors.hpp"

namespace collbench {
namespace {

constexpr int most_ranks = 64;
constexpr int most_ranks_of_a_node = 4;
// A message that takes this many times as long as an empty one is all rate.
constexpr int long_message_factor = 500;
constexpr Bytes shortest_cut = 256 * KiB;

// The root's node, and others at even steps through the order of their links, from the slowest.
std::vector<Rank> sample_ranks(const Platform& platform, Rank root) {
  std::vector<Node> nodes = nodes_of(platform);
  const int each = std::min(most_ranks_of_a_node, platform.ranks() / platform.nodes());
  const int wanted = std::min(platform.nodes(), most_ranks / each);
  const auto home = nodes.begin() + platform[root].node;
  std::iter_swap(home->ranks.begin(), std::ranges::find(home->ranks, root));
  std::vector<Node> sample{*home};
  nodes.erase(home);
  std::ranges::stable_sort(nodes, {}, &Node::link);
  for (int i = 0; i + 1 < wanted; ++i) {
    sample.push_back(nodes[i * nodes.size() / (wanted - 1)]);
  }
  std::vector<Rank> ranks;
  for (const Node& node : sample) {
    std::copy_n(node.ranks.begin(), std::min<std::size_t>(each, node.ranks.size()),
                std::back_inserter(ranks));
  }
  std::ranges::sort(ranks);
  return ranks;
}

Bytes long_enough(const Platform& platform) {
  const RankSpeed slowest = std::ranges::min(platform.speeds, {}, &RankSpeed::link);
  const Time empty_message = slowest.send_overhead + 2 * slowest.latency + slowest.receive_overhead;
  return std::max(shortest_cut, slowest.link.bytes_in(long_message_factor * empty_message));
}

}  // namespace

Miniature miniature_of(Problem problem, const Platform& platform) {
  if (has_traffic(problem.collective)) {
    return {problem, platform};
  }
  const Bytes elements = divide_up(long_enough(platform), problem.element_size);
  problem.bytes = std::min(problem.bytes, elements * problem.element_size);
  if (problem.ranks <= most_ranks) {
    return {problem, platform};
  }
  const std::vector<Rank> ranks = sample_ranks(platform, problem.root);
  problem.ranks = static_cast<int>(ranks.size());
  problem.root = static_cast<Rank>(std::ranges::find(ranks, problem.root) - ranks.begin());
  return {problem, platform.subset(ranks)};
}

std::optional<Time> price(const Variant& variant, const Miniature& miniature,
                          std::size_t most_steps) {
  const auto& [problem, platform] = miniature;
  if (variant.planner == nullptr) {
    return std::nullopt;
  }
  try {
    const Plan plan = variant.planner({problem, platform, variant.parameters});
    const auto schedules = schedules_within(most_steps, plan, problem);
    return schedules ? std::optional{predict(*schedules, platform).finish} : std::nullopt;
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

}  // namespace collbench

#include "collectives/selection/pricing.hpp"

#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/model/platform/nodes.hpp"
#include "collectives/model/predictor/predictor.hpp"

namespace collbench {
namespace {

constexpr std::size_t max_steps = 100'000;
constexpr int max_ranks = 64;
constexpr int max_ranks_of_a_node = 4;
// A message that takes this many times as long as an empty one is all rate.
constexpr int long_message_factor = 500;
constexpr Bytes shortest_cut = 256 * KiB;

// The root's node, and others at even steps through the order of their links, from the slowest.
std::vector<Rank> sample_ranks(const Platform& platform, Rank root) {
  std::vector<Node> nodes = nodes_of(platform);
  const int each = std::min(max_ranks_of_a_node, platform.ranks() / platform.nodes());
  const int wanted = std::min(platform.nodes(), max_ranks / each);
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

ReducedProblem reduce_problem(Problem problem, const Platform& platform) {
  if (has_traffic(problem.collective)) {
    return {problem, platform};
  }
  const Bytes elements = divide_up(long_enough(platform), problem.element_size);
  problem.bytes = std::min(problem.bytes, elements * problem.element_size);
  if (problem.ranks <= max_ranks) {
    return {problem, platform};
  }
  const std::vector<Rank> ranks = sample_ranks(platform, problem.root);
  problem.ranks = static_cast<int>(ranks.size());
  problem.root = static_cast<Rank>(std::ranges::find(ranks, problem.root) - ranks.begin());
  return {problem, platform.subset(ranks)};
}

std::optional<Time> price(const Variant& variant, const ReducedProblem& reduced) {
  const auto& [problem, platform] = reduced;
  if (variant.planner == nullptr) {
    return std::nullopt;
  }
  try {
    const Plan plan = variant.planner({problem, platform, variant.parameters});
    const auto schedules = schedules_within(max_steps, plan, problem);
    return schedules ? std::optional{predict(*schedules, platform).finish} : std::nullopt;
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

std::vector<PricedVariant> rank_by_price(const std::vector<std::string>& names,
                                         const ReducedProblem& reduced) {
  std::vector<PricedVariant> priced;
  for (const std::string& name : names) {
    Variant variant = find_variant(reduced.problem.collective, name);
    if (const std::optional<Time> time = price(variant, reduced)) {
      priced.push_back({std::move(variant), *time});
    }
  }
  std::ranges::stable_sort(priced, {}, &PricedVariant::time);
  return priced;
}

}  // namespace collbench

#include "collectives/algorithms/trees/short_message.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/algorithms/flows/flows.hpp"
#include "collectives/algorithms/trees/by_rack.hpp"
#include "collectives/algorithms/trees/ranking.hpp"
#include "collectives/algorithms/trees/speed_aware.hpp"

namespace collbench {
namespace {

using enum Collective;

Bytes combined_bytes(const Problem& problem) {
  return combines(problem.collective) ? problem.bytes : 0;
}

HopCost cost_on(const Platform& platform, const Problem& problem) {
  if (problem.collective == scatter) {
    return scatter_cost(platform, problem.bytes);
  }
  if (problem.collective == gather) {
    return gather_cost(platform, problem.root, problem.bytes);
  }
  return (problem.collective == reduce ? reduce_cost : broadcast_cost)(platform, problem.bytes);
}

std::vector<Rank> order_of(const Request& request) {
  const Problem& problem = request.problem;
  return root_then_fastest(request.platform, problem.root, problem.bytes, combined_bytes(problem));
}

// Moves the problem's data along the tree, in whole messages.
Plan along(Tree tree, const Problem& problem) {
  int depth = 0;
  for (Rank rank = tree.top_down().back(); rank != tree.root(); rank = tree.parent(rank)) {
    ++depth;
  }
  std::string detail =
      fmt::format("depth={} root_children={}", depth, tree.children(tree.root()).size());
  Plan plan = problem.collective == bcast     ? send_down(std::move(tree), 0)
              : problem.collective == reduce  ? combine_up(problem, std::move(tree), 0)
              : problem.collective == scatter ? distribute_down(problem, tree)
                                              : concatenate_up(problem, tree);
  plan.detail = std::move(detail);
  return plan;
}

Tree greedy_by_rack(const Problem& problem, const Platform& platform) {
  const Bytes size = problem.bytes;
  const Bytes combined = combined_bytes(problem);
  return tree_by_rack(platform, root_then_fastest(platform, problem.root, size, combined),
                      [&](const Platform& members, Rank root) {
                        return greedy_tree(root_then_fastest(members, root, size, combined),
                                           cost_on(members, {problem.collective, 0, root, size}));
                      });
}

template <auto build_tree>
Plan by_order(const Request& request) {
  return along(build_tree(order_of(request), cost_on(request.platform, request.problem)),
               request.problem);
}

template <auto build_tree, std::size_t max_classes = SIZE_MAX>
Plan by_class(const Request& request) {
  const Problem& problem = request.problem;
  const auto [platform, classes] = level_classes(request.platform, problem.root, problem.bytes,
                                                 combined_bytes(problem), max_classes);
  Plan plan = along(build_tree(problem.root, classes, cost_on(platform, problem)), problem);
  plan.detail += fmt::format(" classes={}", classes.size());
  return plan;
}

template <Lookahead lookahead>
Plan by_edge(const Request& request) {
  const Problem& problem = request.problem;
  const HopCost cost = cost_on(request.platform, problem);
  return along(earliest_completing_edge(problem.ranks, problem.root, cost, lookahead), problem);
}

}  // namespace

Plan speed_binomial_plan(const Request& request) {
  return along(speed_ordered_binomial(order_of(request)), request.problem);
}

// LogP knows one kind of node: take the median rank and its neighbour in speed.
Plan logp_plan(const Request& request) {
  const Problem& problem = request.problem;
  const std::vector<Rank> order = order_of(request);
  const int median = problem.ranks / 2;
  const Hop hop =
      cost_on(request.platform, problem)(order[std::max(0, median - 1)], order[median], 1);
  return along(logp_tree(problem.ranks, problem.root, hop), problem);
}

Plan size_aware_gatherv(const Request& request) {
  const Problem& problem = request.problem;
  return along(size_aware_tree(request.platform, problem.root, *problem.traffic), problem);
}

// Cost: a greedy reduce and a greedy bcast, one after the other.
// Limits: messages are whole, so it suits only short ones.
Plan greedy_allreduce(const Request& request) {
  const Problem& problem = request.problem;
  const Rank hub = fastest_rank(request.platform, problem.bytes, problem.bytes);
  const auto tree_for = [&](Collective half) {
    return greedy_by_rack({half, problem.ranks, hub, problem.bytes}, request.platform);
  };
  const Tree up = tree_for(reduce);
  const Tree down = tree_for(bcast);
  return {[first = combine_up(problem, up, 0), second = send_down(down, 0)](Builder& builder) {
            first.build(builder);
            second.build(builder);
          },
          fmt::format("hub={}", hub)};
}

Plan fastest_first_plan(const Request& request) {
  return by_order<fastest_node_first>(request);
}

Plan slowest_first_plan(const Request& request) {
  return by_order<slowest_node_first>(request);
}

Plan greedy_plan(const Request& request) {
  return along(greedy_by_rack(request.problem, request.platform), request.problem);
}

Plan optimal_plan(const Request& request) {
  return by_class<optimal_tree>(request);
}

Plan two_class_plan(const Request& request) {
  return by_class<two_class_tree, 2>(request);
}

Plan earliest_edge_plan(const Request& request) {
  return by_edge<Lookahead::none>(request);
}

Plan earliest_edge_lookahead_plan(const Request& request) {
  return by_edge<Lookahead::cheapest_onward_edge>(request);
}

}  // namespace collbench

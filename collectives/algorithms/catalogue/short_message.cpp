#include <fmt/core.h>

#include <algorithm>

#include "collectives/algorithms/catalogue/families.hpp"
#include "collectives/algorithms/flows/flows.hpp"
#include "collectives/algorithms/trees/ranking.hpp"
#include "collectives/algorithms/trees/speed_aware.hpp"

namespace collbench {
namespace {

using enum Collective;

Bytes combined_bytes(const Problem& problem) {
  return combines(problem.collective) ? problem.bytes : 0;
}

HopCost cost_on(const Platform& platform, const Problem& problem) {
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
  Plan plan = problem.collective == bcast    ? send_down(std::move(tree), 0)
              : problem.collective == reduce ? combine_up(problem, std::move(tree), 0)
                                             : concatenate_up(problem, tree);
  plan.detail = std::move(detail);
  return plan;
}

template <auto build_tree>
Plan by_order(const Request& request) {
  return along(build_tree(order_of(request), cost_on(request.platform, request.problem)),
               request.problem);
}

template <auto build_tree, std::size_t most_classes = SIZE_MAX>
Plan by_class(const Request& request) {
  const Problem& problem = request.problem;
  const auto [platform, classes] = level_classes(request.platform, problem.root, problem.bytes,
                                                 combined_bytes(problem), most_classes);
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

Plan speed_binomial(const Request& request) {
  return along(speed_ordered_binomial(order_of(request)), request.problem);
}

// LogP knows one kind of node: take the median rank and its neighbour in speed.
Plan logp(const Request& request) {
  const Problem& problem = request.problem;
  const std::vector<Rank> order = order_of(request);
  const int median = problem.ranks / 2;
  const Hop hop =
      cost_on(request.platform, problem)(order[std::max(0, median - 1)], order[median], 1);
  return along(logp_tree(problem.ranks, problem.root, hop), problem);
}

Plan size_aware(const Request& request) {
  const Problem& problem = request.problem;
  return along(size_aware_tree(request.platform, problem.root, *problem.traffic), problem);
}

Plan reduce_then_broadcast(const Request& request) {
  const auto& [problem, platform, parameters] = request;
  const Bytes size = problem.bytes;
  const Rank hub = fastest_rank(platform, size, size);
  const Tree up =
      greedy_tree(root_then_fastest(platform, hub, size, size), reduce_cost(platform, size));
  const Tree down =
      greedy_tree(root_then_fastest(platform, hub, size), broadcast_cost(platform, size));
  return {[first = combine_up(problem, up, 0), second = send_down(down, 0)](Builder& builder) {
            first.build(builder);
            second.build(builder);
          },
          fmt::format("hub={}", hub)};
}

}  // namespace

std::vector<Algorithm> short_message_algorithms() {
  const auto line = [](Collective collective, const char* name, const char* description,
                       Planner planner) {
    const Needs needs{.speeds = true, .all_counts = has_traffic(collective)};
    return Algorithm{collective, name, description, planner, {}, needs};
  };
  const char* const greedy = "The best of a few fastest-first trees, for any speeds";
  const char* const optimal = "The best tree in the model, for few speed classes";
  return {
      line(bcast, "fastest-first", "The soonest free sender informs the fastest waiting rank",
           by_order<fastest_node_first>),
      line(bcast, "speed-binomial", "Binomial tree with fast ranks above the most descendants",
           speed_binomial),
      line(bcast, "earliest-edge", "The edge that completes soonest, by per-link costs",
           by_edge<Lookahead::none>),
      line(bcast, "earliest-edge-lookahead",
           "Earliest edge, counting the receiver's cheapest onward edge",
           by_edge<Lookahead::cheapest_onward_edge>),
      line(bcast, "logp", "The LogP-optimal tree for the median rank's speeds", logp),
      line(bcast, "greedy", greedy, by_order<greedy_tree>),
      line(bcast, "optimal", optimal, by_class<optimal_tree>),
      line(gather, "greedy", greedy, by_order<greedy_tree>),
      line(gather, "two-class", "A near-optimal tree for two speed classes, in linear time",
           by_class<two_class_tree, 2>),
      line(gather, "optimal", optimal, by_class<optimal_tree>),
      line(gatherv, "size-aware", "Neighbouring runs of ranks merge in the cheaper direction",
           size_aware),
      line(reduce, "slowest-first", "The slowest ranks send first, whenever two ranks are free",
           by_order<slowest_node_first>),
      line(reduce, "greedy", greedy, by_order<greedy_tree>),
      line(reduce, "optimal", optimal, by_class<optimal_tree>),
      line(allreduce, "greedy", "Greedy reduce to the fastest rank, then greedy broadcast",
           reduce_then_broadcast),
  };
}

}  // namespace collbench

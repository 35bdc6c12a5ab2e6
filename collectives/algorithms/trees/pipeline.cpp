#include "collectives/algorithms/trees/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "collectives/algorithms/flows/segments.hpp"
#include "collectives/algorithms/trees/pipeline_cost.hpp"
#include "collectives/model/predictor/predictor.hpp"

namespace collbench {
namespace {

// How many flows, in percent, the slowest link may be given. They lie off the whole numbers, so
// that noise in two rates with a round ratio does not move a fan-out.
constexpr int loads_percent[] = {94, 108, 140, 210, 315, 420, 840, 1680};
constexpr std::int64_t fanout_limits[] = {1, 2, 3, 4, 6, 8, 16, 64};
// Below this, a message costs a busy machine far more than calibration saw on an idle one.
constexpr Bytes smallest_segment = 8 * KiB;
constexpr Bytes largest_segment = MiB;
// The model cannot tell plans this close apart. Of those it takes the one with fewer messages and
// with more rate to spare on the shared links, which suffers less from what it leaves out.
constexpr int segment_tie_permille = 1003;
constexpr int tree_tie_permille = 1030;

struct Candidate {
  const Fanouts* fanouts;
  Bytes segment;
  PipelineCost cost;
};

Candidate first_near_best(const std::vector<Candidate>& candidates, int tie_permille) {
  Time least = Time::max();
  for (const Candidate& candidate : candidates) {
    least = std::min(least, candidate.cost.total);
  }
  return *std::ranges::find_if(candidates, [&](const Candidate& candidate) {
    return candidate.cost.total * 1000 <= least * tie_permille;
  });
}

Rate feeding_rate(const Problem& problem, const RankSpeed& speed) {
  return combines(problem.collective) ? std::min(speed.link, speed.combine) : speed.link;
}

// The root's station, then the others from fast to slow.
std::vector<PipelineNode> in_placing_order(const Problem& problem, const Platform& platform) {
  std::vector<PipelineNode> nodes = pipeline_nodes_of(platform, problem.root);
  std::ranges::stable_sort(nodes, std::greater{}, [&](const PipelineNode& node) {
    return std::pair{has_root(problem.collective) && node.leader() == problem.root,
                     feeding_rate(problem, node.speed)};
  });
  return nodes;
}

// Nothing if the places cannot take enough children.
std::optional<Fanouts> fill_breadth_first(const std::vector<std::int64_t>& capacities,
                                          std::int64_t limit) {
  Fanouts fanouts(capacities.size());
  std::int64_t placed = 1;
  for (std::int64_t place = 0; placed < std::ssize(fanouts); ++place) {
    if (place == placed) {
      return std::nullopt;
    }
    fanouts[place] =
        static_cast<int>(std::min({capacities[place], limit, std::ssize(fanouts) - placed}));
    placed += fanouts[place];
  }
  return fanouts;
}

// Lightly loaded before heavily loaded, and narrow before wide.
std::vector<Fanouts> candidate_trees(const Problem& problem, const std::vector<RankSpeed>& places,
                                     std::int64_t asked_fanout) {
  Rate slowest = places[0].link;
  for (const RankSpeed& speed : places) {
    slowest = std::min(slowest, feeding_rate(problem, speed));
  }
  std::vector<Fanouts> trees;
  for (const int load : loads_percent) {
    std::vector<std::int64_t> capacities;
    for (const RankSpeed& speed : places) {
      const std::int64_t flows =
          feeding_rate(problem, speed).bytes_per_second * load / (slowest.bytes_per_second * 100);
      // In an allreduce, the exchange with the parent takes its share of both directions.
      const bool serves_parent = problem.collective == Collective::allreduce && !capacities.empty();
      capacities.push_back(std::max<std::int64_t>(flows, 1) - (serves_parent ? 1 : 0));
    }
    for (const std::int64_t limit : fanout_limits) {
      auto tree = fill_breadth_first(capacities, asked_fanout > 0 ? asked_fanout : limit);
      if (tree && std::ranges::find(trees, *tree) == trees.end()) {
        trees.push_back(std::move(*tree));
      }
    }
  }
  return trees;
}

// Those that need no handshake come first, largest first; then the others, smallest first.
std::vector<Bytes> candidate_segments(const Problem& problem, Bytes asked) {
  const auto as_cut = [&](Bytes size) {
    return Segments{problem.bytes, size, problem.element_size}.size();
  };
  std::vector<Bytes> sizes{as_cut(asked)};
  for (Bytes size = largest_segment; asked == 0 && size >= smallest_segment; size /= 2) {
    if (as_cut(size) < sizes.back()) {
      sizes.push_back(as_cut(size));
    }
  }
  const auto eager =
      std::ranges::find_if(sizes, [](Bytes size) { return size <= tcp_eager_limit; });
  std::reverse(sizes.begin(), eager);
  std::rotate(sizes.begin(), eager, sizes.end());
  return sizes;
}

Tree tree_of(const Fanouts& fanouts, const std::vector<PipelineNode>& nodes, int ranks) {
  Tree tree{ranks, nodes[0].leader()};
  auto child = nodes.begin() + 1;
  for (std::size_t place = 0; place < nodes.size(); ++place) {
    for (int turn = 0; turn < fanouts[place]; ++turn, ++child) {
      tree.attach(child->leader(), nodes[place].leader());
    }
  }
  return tree;
}

// The leader, who is busy with the link, has a single child; a binary tree follows.
Tree stem_and_crown(int ranks) {
  Tree tree{ranks, 0};
  for (Rank rank = 1; rank < ranks; ++rank) {
    tree.attach(rank, rank / 2);
  }
  return tree;
}

}  // namespace

Tree Pipeline::whole_tree() const {
  Tree tree = leaders;
  attach_members(tree, nodes, stem_and_crown);
  return tree;
}

Pipeline plan_pipeline(const Request& request) {
  const Problem& problem = request.problem;
  std::vector<PipelineNode> nodes = in_placing_order(problem, request.platform);
  std::vector<RankSpeed> places;
  for (const PipelineNode& node : nodes) {
    places.push_back(node.speed);
  }
  const auto trees = candidate_trees(problem, places, request.parameters.fanout.value_or(0));
  std::vector<std::vector<Candidate>> by_tree(trees.size());
  for (const Bytes segment : candidate_segments(problem, request.parameters.segment.value_or(0))) {
    const PipelinePricer pricer{problem, places, segment};
    for (std::size_t i = 0; i < trees.size(); ++i) {
      by_tree[i].push_back({&trees[i], segment, pricer.price(trees[i])});
    }
  }
  std::vector<Candidate> finalists;
  for (const std::vector<Candidate>& candidates : by_tree) {
    finalists.push_back(first_near_best(candidates, segment_tie_permille));
  }
  const auto [fanouts, segment, cost] = first_near_best(finalists, tree_tie_permille);

  std::int64_t window = request.parameters.window.value_or(0);
  if (window == 0) {
    window = divide_up(cost.fill.count(), cost.period.count()) + 2;
  }
  const std::int64_t pace = request.parameters.pace.value_or(0);
  const Pacer pacer{pace == 0 ? Time::zero() : cost.period * 100 / pace};
  std::string detail =
      fmt::format("fanout={} segment={}", std::ranges::max(*fanouts), format_bytes(segment));
  if (problem.collective == Collective::allreduce) {
    detail += fmt::format(" window={}", window);
  }
  Tree leaders = tree_of(*fanouts, nodes, problem.ranks);
  return {std::move(nodes), std::move(leaders), segment, window, pacer, std::move(detail)};
}

}  // namespace collbench

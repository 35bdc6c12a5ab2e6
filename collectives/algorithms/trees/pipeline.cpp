#include "collectives/algorithms/trees/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collectives/algorithms/trees/forest_candidates.hpp"

namespace collbench {
namespace {

constexpr Bytes max_segment = MiB;
// The model cannot tell plans this close apart. Of those it takes the one with fewer messages and
// with more rate to spare on the shared links, which suffers less from what it leaves out.
constexpr int segment_tie_permille = 1003;
constexpr int tree_tie_permille = 1030;

// A forest leaves no rate to spare, so at each hop a segment shares the link with the other trees'
// in both directions. Its way up and down then takes several times as long as on idle links.
constexpr int full_links_stretch = 4;

struct Candidate {
  const Forest* forest;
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

// Those that need no handshake come first, largest first; then the others, smallest first.
std::vector<Bytes> candidate_segments(const Problem& problem, Bytes asked, Bytes eager_limit) {
  const auto as_cut = [&](Bytes size) {
    return Segments{problem.bytes, size, problem.element_size}.size();
  };
  std::vector<Bytes> sizes{as_cut(asked)};
  for (Bytes size = max_segment; asked == 0 && size >= min_pipeline_segment; size /= 2) {
    if (as_cut(size) < sizes.back()) {
      sizes.push_back(as_cut(size));
    }
  }
  const auto eager = std::ranges::find_if(sizes, [&](Bytes size) { return size <= eager_limit; });
  std::reverse(sizes.begin(), eager);
  std::rotate(sizes.begin(), eager, sizes.end());
  return sizes;
}

Candidate choose(const std::vector<Forest>& forests, const Request& request,
                 const PipelineNodes& nodes) {
  const Problem& problem = request.problem;
  const Bytes asked = request.parameters.segment.value_or(0);
  std::vector<std::vector<Candidate>> by_forest(forests.size());
  for (const Bytes segment :
       candidate_segments(problem, asked, nodes.leaders.network_protocol.eager_limit)) {
    const PipelinePricer pricer{problem, nodes, segment};
    for (std::size_t i = 0; i < forests.size(); ++i) {
      by_forest[i].push_back({&forests[i], segment, pricer.price(forests[i])});
    }
  }
  std::vector<Candidate> finalists;
  for (const std::vector<Candidate>& candidates : by_forest) {
    finalists.push_back(first_near_best(candidates, segment_tie_permille));
  }
  return first_near_best(finalists, tree_tie_permille);
}

// The trees' loads balance only over whole rounds, so all get equally many segments.
Segments in_whole_rounds(const Problem& problem, Bytes segment, int trees) {
  const std::int64_t rounds = std::max<std::int64_t>(1, divide_up(problem.bytes, trees * segment));
  const Bytes even = trees == 1 ? segment : divide_up(problem.bytes, trees * rounds);
  return {problem.bytes, even, problem.element_size};
}

Tree tree_of_leaders(const Edges& edges, const PipelineNodes& nodes, int ranks) {
  Tree tree{ranks, nodes.leader(edges.empty() ? 0 : edges[0].parent)};
  for (const auto [parent, child] : edges) {
    tree.attach(nodes.leader(child), nodes.leader(parent));
  }
  return tree;
}

// The leader, who is busy with the link, has a single child; a binary tree follows.
Tree binary_below_one_child(int ranks) {
  Tree tree{ranks, 0};
  for (Rank rank = 1; rank < ranks; ++rank) {
    tree.attach(rank, rank / 2);
  }
  return tree;
}

}  // namespace

std::vector<Tree> Pipeline::whole_trees() const {
  std::vector<Tree> trees = leaders;
  for (Tree& tree : trees) {
    attach_members(tree, nodes, binary_below_one_child);
  }
  return trees;
}

Pipeline plan_pipeline(const Request& request) {
  const auto& [problem, platform, parameters] = request;
  PipelineNodes nodes = pipeline_nodes_of(problem, platform);
  const std::vector<Forest> forests = candidate_forests(problem, nodes, parameters);
  const auto [forest, segment, rough_cost] = choose(forests, request, nodes);
  const int trees = forest->tree_count();
  const Segments segments = in_whole_rounds(problem, segment, trees);
  const PipelineCost cost = PipelinePricer{problem, nodes, segments.size()}.price(*forest);

  std::int64_t window = parameters.window.value_or(0);
  if (window == 0) {
    const int stretch = parameters.trees ? full_links_stretch : 1;
    window = divide_up(stretch * cost.fill.count(), cost.period.count()) + 2;
  }
  const std::int64_t pace = parameters.pace.value_or(0);
  const Time period = parameters.trees ? cost.tight_period : cost.period;
  const Pacer pacer{pace == 0 ? Time::zero() : period * 100 / pace / trees};
  std::string detail = parameters.trees ? fmt::format("trees={} ", trees) : "";
  detail +=
      fmt::format("fanout={} segment={}", forest->max_fanout(), format_bytes(segments.size()));
  if (parameters.window) {
    detail += fmt::format(" window={}", window);
  }
  std::vector<Tree> leaders;
  for (const Edges& edges : forest->trees()) {
    leaders.push_back(tree_of_leaders(edges, nodes, problem.ranks));
  }
  return {std::move(nodes), std::move(leaders), segments, window, pacer, std::move(detail)};
}

}  // namespace collbench

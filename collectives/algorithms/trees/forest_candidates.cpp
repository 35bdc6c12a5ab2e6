#include "collectives/algorithms/trees/forest_candidates.hpp"

#include <algorithm>
#include <span>

#include "collectives/algorithms/trees/packing.hpp"
#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

// A load is how many edges the slowest link may be given, in percent. For one tree they lie off the
// whole numbers, so that noise in two rates with a round ratio does not move a fan-out.
constexpr std::int64_t one_tree_loads[] = {94, 108, 140, 210, 315, 420, 840, 1680};
constexpr std::int64_t fanout_limits[] = {1, 2, 3, 4, 6, 8, 16, 64};
// More trees round the shares more finely. One way, two already fill every link.
constexpr int two_way_tree_counts[] = {2, 3, 4, 5, 6, 8, 12, 16};
// Trees times nodes, past which planning takes longer than finer shares save.
constexpr int max_tree_nodes = 2048;

class CandidateSearch {
 public:
  CandidateSearch(const Problem& problem, const PipelineNodes& nodes, std::int64_t asked_fanout)
      : topology_{nodes.topology},
        is_two_way_{problem.spec().passes == 2},
        asked_fanout_{asked_fanout} {
    for (LinkId link = 0; link < topology_.link_count(); ++link) {
      rates_.push_back(feeding_rate(problem, nodes, link).bytes_per_second);
    }
    slowest_ = std::ranges::min(rates_);
  }

  // The least at which so many trees fit. A chain of them always does at twice their number.
  std::int64_t tightest_load(int trees) const {
    std::int64_t too_light = 100 * trees - 1;
    std::int64_t enough = 200 * trees;
    while (too_light + 1 < enough) {
      const std::int64_t load = (too_light + enough) / 2;
      (can_pack(packing_at(load, trees)) ? enough : too_light) = load;
    }
    return enough;
  }

  void add(std::int64_t load, int trees) {
    const PackingProblem packing = packing_at(load, trees);
    const auto limits = asked_fanout_ > 0 ? std::span<const std::int64_t>{&asked_fanout_, 1}
                                          : std::span<const std::int64_t>{fanout_limits};
    for (const std::int64_t limit : limits) {
      auto packed = pack_trees(packing, limit);
      if (packed && std::ranges::find(found_, *packed) == found_.end()) {
        found_.push_back(std::move(*packed));
      }
    }
  }

  std::vector<Forest> forests() const {
    std::vector<Forest> forests;
    for (const std::vector<TreeFanouts>& packed : found_) {
      std::vector<Edges> trees;
      for (const TreeFanouts& tree : packed) {
        trees.push_back(edges_of_tree(tree, topology_));
      }
      forests.emplace_back(std::move(trees), topology_, is_two_way_);
    }
    return forests;
  }

 private:
  PackingProblem packing_at(std::int64_t load, int trees) const {
    PackingProblem packing{topology_, trees, is_two_way_};
    for (const std::int64_t rate : rates_) {
      packing.capacities.push_back(std::max<std::int64_t>(rate * load / (slowest_ * 100), trees));
    }
    return packing;
  }

  const Topology& topology_;
  bool is_two_way_;
  std::int64_t asked_fanout_;
  std::vector<std::int64_t> rates_;
  std::int64_t slowest_;
  std::vector<std::vector<TreeFanouts>> found_;
};

// Of more than one tree.
std::vector<int> tree_counts(const Problem& problem, int nodes, std::int64_t asked) {
  if (asked > 0) {
    return std::vector<int>(asked > 1 ? 1 : 0, static_cast<int>(asked));
  }
  std::vector<int> counts;
  for (const int trees : two_way_tree_counts) {
    const bool is_affordable = problem.spec().passes == 2 && trees * nodes <= max_tree_nodes;
    // Trees with different roots combine the operands in different orders.
    if ((trees == 2 || is_affordable) && trees * min_pipeline_segment <= problem.bytes &&
        problem.commutative) {
      counts.push_back(trees);
    }
  }
  return counts;
}

}  // namespace

std::vector<Forest> candidate_forests(const Problem& problem, const PipelineNodes& nodes,
                                      const Parameters& parameters) {
  const std::int64_t asked_trees = nodes.topology.nodes() > 1 ? parameters.trees.value_or(1) : 1;
  CandidateSearch search{problem, nodes, parameters.fanout.value_or(0)};
  for (const std::int64_t load : one_tree_loads) {
    if (asked_trees <= 1) {
      search.add(load, 1);
    }
  }
  for (const int trees : tree_counts(problem, nodes.topology.nodes(), asked_trees)) {
    const std::int64_t tightest = search.tightest_load(trees);
    search.add(tightest, trees);
    // A little room lets the trees be narrower or shallower.
    search.add(tightest * 108 / 100, trees);
    if (asked_trees > 1) {
      search.add(std::max<std::int64_t>(tightest * 2, 400 * trees), trees);
    }
  }
  std::vector<Forest> forests = search.forests();
  if (forests.empty()) {
    throw Unsupported("no forest with that fan-out fits the links' budget");
  }
  return forests;
}

}  // namespace collbench

#include "collectives/algorithms/flows/subtree_runs.hpp"
#include "collectives/algorithms/scatter/planners.hpp"
#include "collectives/algorithms/trees/regular.hpp"

namespace collbench {
namespace {

// Each rank gets its whole subtree's blocks in one message, and deals them out to its children.
Plan deal_down(const Tree& tree) {
  return {[tree, runs = subtree_runs(tree)](Builder& builder) {
    const Bytes block = builder.problem().bytes;
    const Rank rank = builder.rank();
    const RankRun mine = runs[rank];
    if (block == 0) {
      return;
    }
    if (rank != tree.root() && mine.count == 1) {
      builder.receive(tree.parent(rank), builder.output());
      return;
    }
    const Range held = rank == tree.root() ? builder.input() : builder.scratch(mine.count * block);
    if (rank != tree.root()) {
      builder.receive(tree.parent(rank), held);
    }
    for (const Rank child : tree.children(rank)) {
      const auto [first, count] = runs[child];
      builder.send(child, held.slice((first - mine.first) * block, count * block));
    }
    builder.copy(held.slice((rank - mine.first) * block, block), builder.output());
  }};
}

}  // namespace

// Cost: (P - 1)(alpha + m beta).
// Limits: the root pays for every message, which tells when blocks are short.
Plan linear_scatter(const Request& request) {
  return deal_down(flat_tree(request.problem.ranks, request.problem.root));
}

//   round 1   0 -> 4                               four blocks
//   round 2   0 -> 2   4 -> 6                      two each
//   round 3   0 -> 1   2 -> 3   4 -> 5   6 -> 7    one each
//
// Cost: log P alpha + (P - 1) m beta.
// Limits: an inner rank needs scratch for its subtree, and sends nothing until it has all of it.
Plan binomial_scatter(const Request& request) {
  return deal_down(knomial_tree(request.problem.ranks, request.problem.root, 2));
}

}  // namespace collbench

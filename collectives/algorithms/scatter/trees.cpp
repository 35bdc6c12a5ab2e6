#include "collectives/algorithms/flows/subtree_runs.hpp"
#include "collectives/algorithms/scatter/planners.hpp"
#include "collectives/algorithms/trees/regular.hpp"

namespace collbench {
namespace {

// Each rank gets its whole subtree's blocks in one message, and deals them out to its children.
Plan deal_down(const Tree& tree) {
  return {[tree, runs = subtree_runs(tree)](Builder& builder) {
    const Problem& problem = builder.problem();
    const Rank rank = builder.rank();
    const Rank root = tree.root();
    // Where the root's input holds them.
    const auto blocks_under = [&](Rank top) {
      const Bytes begin = problem.sent_block(root, runs[top].first).offset;
      const Bytes end = problem.sent_block(root, runs[top].first + runs[top].count - 1).end();
      return Range{Buffer::input, begin, end - begin};
    };
    const Range mine = blocks_under(rank);
    if (mine.size == 0) {
      return;
    }
    if (rank != root && runs[rank].count == 1) {
      builder.receive(tree.parent(rank), builder.output());
      return;
    }
    const Range held = rank == root ? builder.input() : builder.scratch(mine.size);
    const auto part = [&](Range blocks) {
      return held.slice(blocks.offset - mine.offset, blocks.size);
    };
    if (rank != root) {
      builder.receive(tree.parent(rank), held);
    }
    for (const Rank child : tree.children(rank)) {
      if (const Range blocks = blocks_under(child); blocks.size > 0) {
        builder.send(child, part(blocks));
      }
    }
    builder.copy(part(problem.sent_block(root, rank)), builder.output());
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

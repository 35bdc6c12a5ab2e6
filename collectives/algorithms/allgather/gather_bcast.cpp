#include "collectives/algorithms/allgather/planners.hpp"
#include "collectives/algorithms/flows/downward.hpp"
#include "collectives/algorithms/flows/subtree_runs.hpp"
#include "collectives/algorithms/trees/regular.hpp"

namespace collbench {

// Up a binomial tree and down again. Every rank has room for all blocks, so it gathers its
// subtree's straight into its output.
//
// Cost: 2 log P alpha + (P - 1 + P log P) m beta, without segments.
// Limits: the whole result crosses every level, so it suits short blocks only.
Plan gather_bcast_allgather(const Request& request) {
  const Tree tree = knomial_tree(request.problem.ranks, 0, 2);
  return {
      [tree, runs = subtree_runs(tree), segment = *request.parameters.segment](Builder& builder) {
        const Problem& problem = builder.problem();
        const Rank rank = builder.rank();
        if (builder.output().size == 0) {
          return;
        }
        const auto blocks_under = [&](Rank top) {
          return problem.shares_in(builder.output(),
                                   {runs[top].first, runs[top].first + runs[top].count});
        };
        const std::vector<Rank>& children = tree.children(rank);
        for (auto child = children.rbegin(); child != children.rend(); ++child) {
          builder.receive(*child, blocks_under(*child));
        }
        const bool is_leaf = children.empty() && rank != tree.root();
        if (!is_leaf) {
          builder.copy(builder.input(), problem.gathered_block(rank));
        }
        if (rank != tree.root()) {
          builder.send(tree.parent(rank), is_leaf ? builder.input() : blocks_under(rank));
        }
        pass_all_down(builder, tree, Segments{builder.output().size, segment});
      }};
}

}  // namespace collbench

#include "collectives/algorithms/barrier/planners.hpp"
#include "collectives/algorithms/trees/regular.hpp"

namespace collbench {
namespace {

// A rank reports to its parent once its children have, and passes the root's release on to them.
Plan report_and_release(Tree tree) {
  return {[tree = std::move(tree)](Builder& builder) {
    const Rank rank = builder.rank();
    Builder::After news;
    for (const Rank child : tree.children(rank)) {
      news.push_back(builder.receive_token(child));
    }
    if (rank != tree.root()) {
      builder.send_token(tree.parent(rank), news);
      news = {builder.receive_token(tree.parent(rank))};
    }
    // The others follow the first release, or a flat tree would have P^2 dependencies.
    for (const Rank child : tree.children(rank)) {
      const StepId release = builder.send_token(child, news);
      if (news.size() > 1) {
        news = {release};
      }
    }
  }};
}

}  // namespace

// Cost: 2 (P - 1) alpha.
// Limits: rank 0 handles every message.
Plan linear_barrier(const Request& request) {
  return report_and_release(flat_tree(request.problem.ranks, 0));
}

// Cost: at most 2 (k - 1) log_k P alpha for radix k, which is 2 log P alpha for the binomial tree.
// Limits: the way up and the way down cannot overlap.
Plan tree_barrier(const Request& request) {
  return report_and_release(knomial_tree(request.problem.ranks, 0, *request.parameters.radix));
}

}  // namespace collbench

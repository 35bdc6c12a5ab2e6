#include <fmt/core.h>

#include "collectives/algorithms/barrier/planners.hpp"
#include "collectives/algorithms/trees/leader_groups.hpp"
#include "collectives/algorithms/trees/regular.hpp"

namespace collbench {
namespace {

// The others follow the first token, or a flat tree would have P^2 dependencies.
void send_tokens(Builder& builder, const std::vector<Rank>& peers, Builder::After news) {
  for (const Rank peer : peers) {
    const StepId sent = builder.send_token(peer, news);
    if (news.size() > 1) {
      news = {sent};
    }
  }
}

void receive_tokens(Builder& builder, const std::vector<Rank>& peers, Builder::After& news) {
  for (const Rank peer : peers) {
    news.push_back(builder.receive_token(peer));
  }
}

// A rank reports to its parent once its children have, and passes the release on to them. The
// `tops` have no parent, and report to each other.
Plan report_and_release(Tree tree, std::vector<Rank> tops = {}) {
  return {[tree = std::move(tree), tops = std::move(tops)](Builder& builder) {
    const Rank rank = builder.rank();
    Builder::After news;
    receive_tokens(builder, tree.children(rank), news);
    if (tree.parent(rank) == no_rank) {
      std::vector<Rank> others = tops;
      std::erase(others, rank);
      send_tokens(builder, others, news);
      receive_tokens(builder, others, news);
    } else {
      builder.send_token(tree.parent(rank), news);
      news = {builder.receive_token(tree.parent(rank))};
    }
    send_tokens(builder, tree.children(rank), news);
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

// Cost: (2 log_(f+1) P - 1) f alpha for a fanout of f, in about 2 P messages.
// Limits: more rounds than dissemination, unless f is large.
Plan leaders_barrier(const Request& request) {
  auto [trees, tops] = leader_forest(request.platform, 0, *request.parameters.fanout);
  Plan plan = report_and_release(std::move(trees), tops);
  plan.detail = fmt::format("top_leaders={}", tops.size());
  return plan;
}

}  // namespace collbench

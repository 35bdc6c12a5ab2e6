#include "collectives/algorithms/bcast/planners.hpp"
#include "collectives/algorithms/flows/flows.hpp"
#include "collectives/algorithms/trees/regular.hpp"

namespace collbench {

// Segments of s bytes follow each other along k = `fanout` chains:
//
//   0 -+-> 1 -> 2 -> 3
//      +-> 4 -> 5 -> 6
//
// Cost: ((P - 1) / k - 1 + k m / s)(alpha + s beta).
// Limits: the pipeline fills only if m / s is well above P / k, and a slow rank slows its chain.
Plan chain_bcast(const Request& request) {
  const auto& [problem, platform, parameters] = request;
  return send_down(chain_tree(problem.ranks, problem.root, *parameters.fanout),
                   *parameters.segment);
}

// Segments of s bytes flow down a balanced tree, in which a rank has k = `fanout` children.
//
// Cost: about k (log_k P - 1 + m / s)(alpha + s beta).
// Limits: an inner rank sends the message k times, while the leaves send nothing.
Plan binary_bcast(const Request& request) {
  const auto& [problem, platform, parameters] = request;
  return send_down(kary_tree(problem.ranks, problem.root, *parameters.fanout), *parameters.segment);
}

// The ranks that have the message grow k-fold each round. Without a radix k, the binomial tree:
//
//   round 1   0 -> 4
//   round 2   0 -> 2   4 -> 6
//   round 3   0 -> 1   2 -> 3   4 -> 5   6 -> 7
//
// Cost: at most (k - 1) log_k P (alpha + m beta), which is log P (alpha + m beta) for k = 2.
// Limits: the root sends the message to each of its children, with or without segments.
Plan knomial_bcast(const Request& request) {
  const auto& [problem, platform, parameters] = request;
  return send_down(knomial_tree(problem.ranks, problem.root, parameters.radix.value_or(2)),
                   *parameters.segment);
}

}  // namespace collbench

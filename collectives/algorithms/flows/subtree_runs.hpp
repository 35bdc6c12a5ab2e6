#pragma once

#include <algorithm>
#include <vector>

#include "collectives/algorithms/trees/tree.hpp"

namespace collbench {

struct RankRun {
  Rank first = 0;
  int count = 0;
};

// By rank, the ranks of its subtree. The tree must keep rank order.
inline std::vector<RankRun> subtree_runs(const Tree& tree) {
  std::vector<RankRun> runs(tree.ranks());
  const std::vector<Rank> order = tree.top_down();
  for (auto top = order.rbegin(); top != order.rend(); ++top) {
    RankRun& run = runs[*top] = {*top, 1};
    for (const Rank child : tree.children(*top)) {
      run = {std::min(run.first, runs[child].first), run.count + runs[child].count};
    }
  }
  return runs;
}

}  // namespace collbench

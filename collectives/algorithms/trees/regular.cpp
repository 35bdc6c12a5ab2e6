#include "collectives/algorithms/trees/regular.hpp"

namespace collbench {
namespace {

// Counting on from the root, each rank cuts the run that follows it into near-equal parts and
// adopts the first rank of each.
Tree tree_of_runs(int ranks, Rank root, int root_fanout, int fanout) {
  Tree tree{ranks, root};
  std::vector<int> run_end(ranks, ranks);
  for (int top = 0; top < ranks; ++top) {
    int child = top + 1;
    for (int parts = top == 0 ? root_fanout : fanout; child < run_end[top]; --parts) {
      run_end[child] = child + static_cast<int>(divide_up(run_end[top] - child, parts));
      tree.attach((root + child) % ranks, (root + top) % ranks);
      child = run_end[child];
    }
  }
  return tree;
}

}  // namespace

Tree flat_tree(int ranks, Rank root) {
  return tree_of_runs(ranks, root, ranks, 1);
}

Tree chain_tree(int ranks, Rank root, int chains) {
  return tree_of_runs(ranks, root, chains, 1);
}

Tree kary_tree(int ranks, Rank root, int fanout) {
  return tree_of_runs(ranks, root, fanout, fanout);
}

// Each round cuts every aligned block of ranks into `radix` smaller ones. A block is led by the
// root if it holds it, else by its first rank; rotating the ranks instead would break the runs.
Tree knomial_tree(int ranks, Rank root, int radix) {
  const auto leader = [&](std::int64_t member, std::int64_t block) {
    return member / block == root / block ? root : static_cast<Rank>(member / block * block);
  };
  std::int64_t block = 1;
  while (block < ranks) {
    block *= radix;
  }
  Tree tree{ranks, root};
  for (; block > 1; block /= radix) {
    const std::int64_t part = block / radix;
    for (std::int64_t first = 0; first < ranks; first += part) {
      if (leader(first, part) != leader(first, block)) {
        tree.attach(leader(first, part), leader(first, block));
      }
    }
  }
  return tree;
}

Tree two_sided_tree(int ranks, Rank root, const std::function<Tree(int)>& shape) {
  Tree tree{ranks, root};
  for (const int direction : {1, -1}) {
    const Tree side = shape(direction > 0 ? ranks - root : root + 1);
    for (Rank parent = 0; parent < side.ranks(); ++parent) {
      for (const Rank child : side.children(parent)) {
        tree.attach(root + direction * child, root + direction * parent);
      }
    }
  }
  return tree;
}

}  // namespace collbench

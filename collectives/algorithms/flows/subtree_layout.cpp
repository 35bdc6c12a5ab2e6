#include "collectives/algorithms/flows/subtree_layout.hpp"

#include <algorithm>

namespace collbench {

SubtreeLayout::SubtreeLayout(const Problem& problem, Tree tree)
    : tree_{std::move(tree)},
      sizes_(tree_.ranks()),
      message_at_(tree_.ranks()),
      own_at_(tree_.ranks()) {
  const bool scatters = problem.spec().sources == Sources::root;
  for (Rank rank = 0; rank < tree_.ranks(); ++rank) {
    at_root_.push_back(scatters ? problem.sent_block(problem.root, rank)
                                : problem.gathered_block(rank));
  }
  std::vector<Rank> lowest(tree_.ranks());
  const std::vector<Rank> order = tree_.top_down();
  for (auto top = order.rbegin(); top != order.rend(); ++top) {
    std::vector<Rank> parts = tree_.children(*top);
    parts.push_back(*top);
    lowest[*top] = *top;
    std::ranges::sort(parts, {}, [&](Rank part) { return lowest[part]; });
    lowest[*top] = lowest[parts.front()];
    Bytes size = 0;
    for (const Rank part : parts) {
      (part == *top ? own_at_ : message_at_)[part] = size;
      size += part == *top ? at_root_[part].size : sizes_[part];
    }
    sizes_[*top] = size;
  }
}

std::vector<Rank> SubtreeLayout::children_with_blocks(Rank rank) const {
  std::vector<Rank> children = tree_.children(rank);
  std::erase_if(children, [&](Rank child) { return sizes_[child] == 0; });
  return children;
}

std::vector<SubtreeLayout::Run> SubtreeLayout::runs_of(Rank rank) const {
  std::vector<Run> blocks;
  std::vector<std::pair<Rank, Bytes>> open{{rank, 0}};
  while (!open.empty()) {
    const auto [top, start] = open.back();
    open.pop_back();
    if (at_root_[top].size > 0) {
      blocks.push_back({start + own_at_[top], at_root_[top]});
    }
    for (const Rank child : tree_.children(top)) {
      open.emplace_back(child, start + message_at_[child]);
    }
  }
  std::ranges::sort(blocks, {}, &Run::in_message);
  std::vector<Run> runs;
  for (const Run& block : blocks) {
    if (!runs.empty() && runs.back().at_root.end() == block.at_root.offset) {
      runs.back().at_root.size += block.at_root.size;
    } else {
      runs.push_back(block);
    }
  }
  return runs;
}

}  // namespace collbench

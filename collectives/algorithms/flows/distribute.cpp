#include "collectives/algorithms/flows/flows.hpp"
#include "collectives/algorithms/flows/subtree_layout.hpp"

namespace collbench {
namespace {

void deal_from_root(Builder& builder, const SubtreeLayout& layout) {
  const Range input = builder.input();
  const auto in_input = [&](Range block) { return input.slice(block.offset, block.size); };
  for (const Rank child : layout.children_with_blocks(builder.rank())) {
    const std::vector<SubtreeLayout::Run> runs = layout.runs_of(child);
    if (runs.size() == 1) {
      builder.send(child, in_input(runs[0].at_root));
      continue;
    }
    const Range message = builder.scratch(layout.message_size(child));
    for (const auto& [in_message, at_root] : runs) {
      builder.copy(in_input(at_root), message.slice(in_message, at_root.size));
    }
    builder.send(child, message);
  }
  builder.copy(in_input(layout.at_root(builder.rank())), builder.output());
}

void split_message(Builder& builder, const SubtreeLayout& layout) {
  const Rank rank = builder.rank();
  const Range message = builder.scratch(layout.message_size(rank));
  builder.receive(layout.tree().parent(rank), message);
  for (const Rank child : layout.children_with_blocks(rank)) {
    builder.send(child, layout.child_part(message, child));
  }
  builder.copy(layout.own_part(message, rank), builder.output());
}

}  // namespace

Plan distribute_down(const Problem& problem, const Tree& tree) {
  return {[layout = SubtreeLayout{problem, tree}](Builder& builder) {
    const Rank rank = builder.rank();
    if (rank == layout.tree().root()) {
      deal_from_root(builder, layout);
    } else if (layout.message_size(rank) > builder.output().size) {
      split_message(builder, layout);
    } else if (layout.message_size(rank) > 0) {
      builder.receive(layout.tree().parent(rank), builder.output());
    }
  }};
}

}  // namespace collbench

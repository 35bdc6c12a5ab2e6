#include <algorithm>

#include "collectives/algorithms/flows/flows.hpp"
#include "collectives/algorithms/flows/subtree_layout.hpp"

namespace collbench {
namespace {

std::vector<Rank> senders_to(Rank rank, const SubtreeLayout& layout) {
  std::vector<Rank> senders = layout.children_with_blocks(rank);
  std::ranges::reverse(senders);
  return senders;
}

Range assemble_message(Builder& builder, const SubtreeLayout& layout) {
  const Rank rank = builder.rank();
  const Range message = builder.scratch(layout.message_size(rank));
  for (const Rank child : senders_to(rank, layout)) {
    builder.receive(child, layout.child_part(message, child));
  }
  builder.copy(builder.input(), layout.own_part(message, rank));
  return message;
}

void collect_at_root(Builder& builder, const SubtreeLayout& layout) {
  for (const Rank child : senders_to(builder.rank(), layout)) {
    const std::vector<SubtreeLayout::Run> runs = layout.runs_of(child);
    if (runs.size() == 1) {
      builder.receive(child, runs[0].at_root);
      continue;
    }
    const Range message = builder.scratch(layout.message_size(child));
    builder.receive(child, message);
    for (const auto& [in_message, at_root] : runs) {
      builder.copy(message.slice(in_message, at_root.size), at_root);
    }
  }
  builder.copy(builder.input(), layout.at_root(builder.rank()));
}

}  // namespace

Plan concatenate_up(const Problem& problem, const Tree& tree) {
  return {[layout = SubtreeLayout{problem, tree}](Builder& builder) {
    const Rank rank = builder.rank();
    if (rank == layout.tree().root()) {
      collect_at_root(builder, layout);
    } else if (const Bytes size = layout.message_size(rank); size > 0) {
      builder.send(layout.tree().parent(rank), size == builder.input().size
                                                   ? builder.input()
                                                   : assemble_message(builder, layout));
    }
  }};
}

}  // namespace collbench

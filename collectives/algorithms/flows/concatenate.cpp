#include <algorithm>

#include "collectives/algorithms/flows/flows.hpp"

namespace collbench {
namespace {

// Where each subtree's blocks lie in the message that its top rank sends. A rank's own block and
// its children's messages are laid out by their lowest ranks, which is rank order if it can be.
class Concatenation {
 public:
  Concatenation(const Problem& problem, const Tree& tree)
      : tree_{tree}, sizes_(tree.ranks()), message_at_(tree.ranks()), own_at_(tree.ranks()) {
    std::vector<Rank> lowest(tree.ranks());
    const std::vector<Rank> order = tree.top_down();
    for (auto top = order.rbegin(); top != order.rend(); ++top) {
      std::vector<Rank> parts = tree.children(*top);
      parts.push_back(*top);
      lowest[*top] = *top;
      std::ranges::sort(parts, {}, [&](Rank part) { return lowest[part]; });
      lowest[*top] = lowest[parts.front()];
      Bytes size = 0;
      for (const Rank part : parts) {
        (part == *top ? own_at_ : message_at_)[part] = size;
        size += part == *top ? problem.gathered_block(part).size : sizes_[part];
      }
      sizes_[*top] = size;
    }
  }

  void operator()(Builder& builder) const {
    const Rank rank = builder.rank();
    if (rank == tree_.root()) {
      collect(builder);
    } else if (sizes_[rank] > 0) {
      builder.send(tree_.parent(rank),
                   sizes_[rank] == builder.input().size ? builder.input() : assemble(builder));
    }
  }

 private:
  // A stretch of a child's message that is also one stretch of the root's output.
  struct Run {
    Bytes in_message;
    Range in_output;
  };

  std::vector<Rank> senders_to(Rank rank) const {
    std::vector<Rank> senders{tree_.children(rank).rbegin(), tree_.children(rank).rend()};
    std::erase_if(senders, [&](Rank child) { return sizes_[child] == 0; });
    return senders;
  }

  Range assemble(Builder& builder) const {
    const Range message = builder.scratch(sizes_[builder.rank()]);
    for (const Rank child : senders_to(builder.rank())) {
      builder.receive(child, message.slice(message_at_[child], sizes_[child]));
    }
    builder.copy(builder.input(), message.slice(own_at_[builder.rank()], builder.input().size));
    return message;
  }

  std::vector<Run> runs_from(Rank child, const Problem& problem) const {
    std::vector<Run> blocks;
    std::vector<std::pair<Rank, Bytes>> open{{child, 0}};
    while (!open.empty()) {
      const auto [rank, start] = open.back();
      open.pop_back();
      if (const Range block = problem.gathered_block(rank); block.size > 0) {
        blocks.push_back({start + own_at_[rank], block});
      }
      for (const Rank below : tree_.children(rank)) {
        open.emplace_back(below, start + message_at_[below]);
      }
    }
    std::ranges::sort(blocks, {}, &Run::in_message);
    std::vector<Run> runs;
    for (const Run& block : blocks) {
      if (!runs.empty() && runs.back().in_output.end() == block.in_output.offset) {
        runs.back().in_output.size += block.in_output.size;
      } else {
        runs.push_back(block);
      }
    }
    return runs;
  }

  void collect(Builder& builder) const {
    for (const Rank child : senders_to(builder.rank())) {
      const std::vector<Run> runs = runs_from(child, builder.problem());
      if (runs.size() == 1) {
        builder.receive(child, runs[0].in_output);
        continue;
      }
      const Range message = builder.scratch(sizes_[child]);
      builder.receive(child, message);
      for (const auto& [in_message, in_output] : runs) {
        builder.copy(message.slice(in_message, in_output.size), in_output);
      }
    }
    builder.copy(builder.input(), builder.problem().gathered_block(builder.rank()));
  }

  Tree tree_;
  std::vector<Bytes> sizes_;
  // Offsets of a rank's message in its parent's, and of its own block in its own.
  std::vector<Bytes> message_at_;
  std::vector<Bytes> own_at_;
};

}  // namespace

Plan concatenate_up(const Problem& problem, const Tree& tree) {
  return {Concatenation{problem, tree}};
}

}  // namespace collbench

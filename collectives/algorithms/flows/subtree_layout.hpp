#pragma once

#include <vector>

#include "collectives/algorithms/trees/tree.hpp"
#include "collectives/schedule/problem.hpp"

namespace collbench {

// Where the blocks of a gather or a scatter lie in the message between a rank and its parent. The
// rank's own block and its children's messages are laid out by their lowest ranks, which is rank
// order if it can be.
class SubtreeLayout {
 public:
  SubtreeLayout(const Problem& problem, Tree tree);

  const Tree& tree() const { return tree_; }
  Bytes message_size(Rank rank) const { return sizes_[rank]; }
  // Those that have a message, in the tree's order.
  std::vector<Rank> children_with_blocks(Rank rank) const;

  // The parts of a rank's `message`.
  Range child_part(Range message, Rank child) const {
    return message.slice(message_at_[child], sizes_[child]);
  }
  Range own_part(Range message, Rank rank) const {
    return message.slice(own_at_[rank], at_root_[rank].size);
  }

  // Where the root's buffer holds a rank's block.
  Range at_root(Rank rank) const { return at_root_[rank]; }

  // A stretch of a message that is also one stretch of the root's buffer.
  struct Run {
    Bytes in_message;
    Range at_root;
  };
  std::vector<Run> runs_of(Rank rank) const;

 private:
  Tree tree_;
  std::vector<Range> at_root_;
  std::vector<Bytes> sizes_;
  // Offsets of a rank's message in its parent's, and of its own block in its own.
  std::vector<Bytes> message_at_;
  std::vector<Bytes> own_at_;
};

}  // namespace collbench

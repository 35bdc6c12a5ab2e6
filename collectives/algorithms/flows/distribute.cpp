#include <algorithm>

#include "collectives/algorithms/flows/flows.hpp"

namespace collbench {
namespace {

std::vector<Rank> ascending_subtree(const Tree& tree, Rank top) {
  std::vector<Rank> members{top};
  for (std::size_t next = 0; next < members.size(); ++next) {
    const std::vector<Rank>& children = tree.children(members[next]);
    members.insert(members.end(), children.begin(), children.end());
  }
  std::ranges::sort(members);
  return members;
}

// A rank's copy of its subtree's blocks, in rank order.
class HeldBlocks {
 public:
  HeldBlocks(const Problem& problem, std::vector<Rank> members) : members_{std::move(members)} {
    for (const Rank member : members_) {
      offsets_.push_back(size() + problem.sent_block(problem.root, member).size);
    }
  }

  Bytes size() const { return offsets_.back(); }

  // The stretches of `held` that these ranks' blocks fill, with neighbours joined.
  std::vector<Range> stretches_of(const std::vector<Rank>& ranks, Range held) const {
    std::vector<Range> stretches;
    for (const Rank rank : ranks) {
      const auto place = std::ranges::lower_bound(members_, rank) - members_.begin();
      const Range block = held.slice(offsets_[place], offsets_[place + 1] - offsets_[place]);
      if (!stretches.empty() && stretches.back().end() == block.offset) {
        stretches.back().size += block.size;
      } else if (block.size > 0) {
        stretches.push_back(block);
      }
    }
    return stretches;
  }

 private:
  std::vector<Rank> members_;
  std::vector<Bytes> offsets_{0};
};

Range in_one_piece(Builder& builder, const std::vector<Range>& stretches) {
  if (stretches.size() == 1) {
    return stretches[0];
  }
  Bytes size = 0;
  for (const Range stretch : stretches) {
    size += stretch.size;
  }
  const Range packed = builder.scratch(size);
  for (Bytes offset = 0; const Range stretch : stretches) {
    builder.copy(stretch, packed.slice(offset, stretch.size));
    offset += stretch.size;
  }
  return packed;
}

}  // namespace

Plan distribute_down(Tree tree) {
  return {[tree = std::move(tree)](Builder& builder) {
    const Rank rank = builder.rank();
    const HeldBlocks blocks{builder.problem(), ascending_subtree(tree, rank)};
    if (blocks.size() == 0) {
      return;
    }
    if (rank != tree.root() && tree.children(rank).empty()) {
      builder.receive(tree.parent(rank), builder.output());
      return;
    }
    const Range held = rank == tree.root() ? builder.input() : builder.scratch(blocks.size());
    if (rank != tree.root()) {
      builder.receive(tree.parent(rank), held);
    }
    for (const Rank child : tree.children(rank)) {
      if (const auto stretches = blocks.stretches_of(ascending_subtree(tree, child), held);
          !stretches.empty()) {
        builder.send(child, in_one_piece(builder, stretches));
      }
    }
    for (const Range own : blocks.stretches_of({rank}, held)) {
      builder.copy(own, builder.output());
    }
  }};
}

}  // namespace collbench

#pragma once

#include "collectives/algorithms/flows/pacer.hpp"
#include "collectives/algorithms/flows/segments.hpp"
#include "collectives/algorithms/trees/tree.hpp"
#include "collectives/schedule/builder.hpp"

namespace collbench {

// Throws Unsupported if combining along the tree would reorder a non-commutative operation.
void require_operand_order(const Problem& problem, const Tree& tree);

// The rank's input for Upward. Where the order is free, that needs no copy of an input in place.
Range own_operand(Builder& builder);

// One rank's part in combining the inputs up a tree into the root's output, a segment at a time.
//
// The running result moves into each buffer that a child's data arrives in, so nothing is copied.
class Upward {
 public:
  Upward(Builder& builder, const Tree& tree, Segments segments)
      : Upward{builder, tree, segments, own_operand(builder), builder.output()} {}
  // With `operand` in place of the input and, at a rank without a parent, `total` of the output.
  Upward(Builder& builder, const Tree& tree, Segments segments, Range operand, Range total);

  // The segment leaves for the parent only after `gate`; a leaf's also keeps to the pacer.
  void pass(std::int64_t index, Pacer pacer, StepId gate = no_step);
  void pass_all();

 private:
  Range next_slot(Bytes size);

  Builder& builder_;
  const Tree& tree_;
  Segments segments_;
  Range operand_;
  Range total_;
  // The children whose data stands to the right of the running result, and to its left.
  std::vector<Rank> right_;
  std::vector<Rank> left_;
  // Reused in turn; waiting for a slot's last use is what limits the receives in flight.
  std::vector<Range> slots_;
  std::size_t slot_count_;
  std::size_t slots_taken_ = 0;
  Window sends_;
};

}  // namespace collbench

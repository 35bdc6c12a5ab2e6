#pragma once

#include "collectives/algorithms/flows/segments.hpp"
#include "collectives/algorithms/trees/tree.hpp"
#include "collectives/schedule/builder.hpp"

namespace collbench {

// One rank's part in passing the output buffer down a tree, a segment at a time.
// Any rank without a parent acts as a root, so the tree may be a forest.
class Downward {
 public:
  Downward(Builder& builder, const Tree& tree, Segments segments);

  // Returns the step that brings the segment here; no_step at the root.
  // It leaves for the children only after `gate`.
  StepId pass(std::int64_t index, StepId gate = no_step);

 private:
  Builder& builder_;
  const Tree& tree_;
  Segments segments_;
  Window receives_;
  Window sends_;
};

void pass_all_down(Builder& builder, const Tree& tree, Segments segments);

}  // namespace collbench

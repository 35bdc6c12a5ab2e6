#include "collectives/algorithms/flows/upward.hpp"

#include "collectives/algorithms/flows/flows.hpp"
#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

constexpr std::int64_t segments_sent_ahead = 4;
// Beyond this much scratch, a wide node takes its children in turns.
constexpr Bytes scratch_budget = 16 * MiB;

}  // namespace

void require_operand_order(const Problem& problem, const Tree& tree) {
  if (combines(problem.collective) && !problem.commutative && !tree.keeps_rank_order()) {
    throw Unsupported("needs a commutative operation: its tree does not keep rank order");
  }
}

Range own_operand(Builder& builder) {
  return builder.problem().commutative ? builder.unsaved_input() : builder.input();
}

Upward::Upward(Builder& builder, const Tree& tree, Segments segments, Range operand, Range total)
    : builder_{builder},
      tree_{tree},
      segments_{segments},
      operand_{operand},
      total_{total},
      sends_{segments_sent_ahead} {
  const std::vector<Rank>& children = tree.children(builder.rank());
  right_.assign(children.rbegin(), children.rend());
  if (!builder.problem().commutative) {
    std::ranges::sort(right_);
    const auto above = std::ranges::upper_bound(right_, builder.rank());
    left_.assign(std::make_reverse_iterator(above), right_.rend());
    right_.erase(right_.begin(), above);
  }
  const Bytes wanted = segments_sent_ahead * std::ssize(children);
  slot_count_ = std::max({std::min(wanted, scratch_budget / segments.size()), Bytes{2},
                          // The running result must outlast every arrival from the left.
                          std::ssize(left_) + 1});
  // In place, the root's running result is where it belongs from the start, and stays there.
  if (operand == total && tree.parent(builder.rank()) == no_rank) {
    std::swap(left_, right_);
  }
}

Range Upward::next_slot(Bytes size) {
  if (slots_.size() < slot_count_) {
    slots_.push_back(builder_.scratch(segments_.size()));
  }
  return slots_[slots_taken_++ % slot_count_].slice(0, size);
}

void Upward::pass(std::int64_t index, Pacer pacer, StepId gate) {
  const bool is_root = tree_.parent(builder_.rank()) == no_rank;
  Range result = segments_.of(operand_, index);
  const auto last_place = [&] {
    return is_root ? segments_.of(total_, index) : next_slot(result.size);
  };
  for (const Rank child : right_) {
    const Range arrived = child == right_.back() ? last_place() : next_slot(result.size);
    builder_.receive(child, arrived);
    builder_.combine(result, arrived);
    result = arrived;
  }
  if (right_.empty() && (is_root || !left_.empty())) {
    const Range writable = last_place();
    builder_.copy(result, writable);
    result = writable;
  }
  for (const Rank child : left_) {
    const Range arrived = next_slot(result.size);
    builder_.receive(child, arrived);
    builder_.combine(arrived, result);
  }
  if (!is_root) {
    gate = left_.empty() && right_.empty() ? pacer.gate(builder_, index, gate) : gate;
    sends_.add(builder_.send(tree_.parent(builder_.rank()), result, {sends_.oldest(), gate}));
  }
}

void Upward::pass_all() {
  for (std::int64_t index = 0; index < segments_.count(); ++index) {
    pass(index, {});
  }
}

Plan combine_up(const Problem& problem, Tree tree, Bytes segment) {
  require_operand_order(problem, tree);
  const Segments segments{problem.bytes, segment, problem.element_size};
  return {[tree = std::move(tree), segments](Builder& builder) {
    Upward{builder, tree, segments}.pass_all();
  }};
}

}  // namespace collbench

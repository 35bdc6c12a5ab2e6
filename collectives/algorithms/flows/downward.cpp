#include "collectives/algorithms/flows/downward.hpp"

#include "collectives/algorithms/flows/flows.hpp"

namespace collbench {

// A whole message goes to one child after the other, so that the first can pass it on early.
Downward::Downward(Builder& builder, const Tree& tree, Segments segments)
    : builder_{builder},
      tree_{tree},
      segments_{segments},
      receives_{2 * segments_in_flight},
      sends_{segments.count() == 1
                 ? 1
                 : segments_in_flight * std::ssize(tree.children(builder.rank()))} {}

StepId Downward::pass(std::int64_t index, StepId gate) {
  const Rank rank = builder_.rank();
  const Range data = segments_.of(builder_.output(), index);
  StepId arrival = no_step;
  if (tree_.parent(rank) != no_rank) {
    arrival = builder_.receive(tree_.parent(rank), data, {receives_.oldest()});
    receives_.add(arrival);
  }
  for (const Rank child : tree_.children(rank)) {
    sends_.add(builder_.send(child, data, {sends_.oldest(), gate}));
  }
  return arrival;
}

void pass_all_down(Builder& builder, const Tree& tree, Segments segments) {
  Downward downward{builder, tree, segments};
  for (std::int64_t index = 0; index < segments.count(); ++index) {
    downward.pass(index);
  }
}

Plan send_down(Tree tree, Bytes segment) {
  return {[tree = std::move(tree), segment](Builder& builder) {
    pass_all_down(builder, tree, {builder.problem().bytes, segment});
  }};
}

}  // namespace collbench

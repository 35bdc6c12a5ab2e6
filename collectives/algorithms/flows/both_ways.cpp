#include "collectives/algorithms/flows/both_ways.hpp"

#include "collectives/algorithms/flows/downward.hpp"
#include "collectives/algorithms/flows/upward.hpp"

namespace collbench {

void pass_both_ways(Builder& builder, const Tree& tree, Segments segments, Range operand,
                    std::int64_t window, Pacer pacer) {
  Upward upward{builder, tree, segments, operand, builder.output()};
  Downward downward{builder, tree, segments};
  Window results{window};
  for (std::int64_t index = 0; index < segments.count(); ++index) {
    upward.pass(index, pacer, results.oldest());
    results.add(downward.pass(index));
  }
}

}  // namespace collbench

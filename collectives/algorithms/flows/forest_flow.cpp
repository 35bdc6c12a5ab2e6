#include "collectives/algorithms/flows/forest_flow.hpp"

#include "collectives/algorithms/flows/downward.hpp"
#include "collectives/algorithms/flows/upward.hpp"

namespace collbench {

void pass_along_trees(Builder& builder, std::span<const Tree> trees, Segments segments,
                      Range operand, std::int64_t window, Pacer pacer) {
  struct Flow {
    Upward upward;
    Downward downward;
    Window results;
  };
  std::vector<Flow> flows;
  for (const Tree& tree : trees) {
    flows.push_back({{builder, tree, segments, operand, builder.output()},
                     {builder, tree, segments},
                     Window{window}});
  }
  const bool goes_up = combines(builder.problem().collective);
  const bool goes_down = builder.problem().spec().receivers == Receivers::all;
  for (std::int64_t index = 0; index < segments.count(); ++index) {
    auto& [upward, downward, results] = flows[index % std::ssize(flows)];
    if (goes_up) {
      upward.pass(index, pacer, results.oldest());
    }
    if (goes_down) {
      const bool is_source = !goes_up && builder.rank() == builder.problem().root;
      results.add(downward.pass(index, is_source ? pacer.gate(builder, index) : no_step));
    }
  }
}

}  // namespace collbench

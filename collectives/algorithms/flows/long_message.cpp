#include "collectives/algorithms/flows/long_message.hpp"

#include "collectives/algorithms/flows/downward.hpp"
#include "collectives/algorithms/flows/forest_flow.hpp"
#include "collectives/algorithms/flows/two_level.hpp"
#include "collectives/algorithms/flows/upward.hpp"
#include "collectives/algorithms/trees/pipeline.hpp"

namespace collbench {

Plan pipeline_plan(const Request& request) {
  const Pipeline pipeline = plan_pipeline(request);
  std::vector<Tree> trees = pipeline.whole_trees();
  for (const Tree& tree : trees) {
    require_operand_order(request.problem, tree);
  }
  return {[trees = std::move(trees), segments = pipeline.segments, window = pipeline.window,
           pacer = pipeline.pacer](Builder& builder) {
            pass_along_trees(builder, trees, segments, own_operand(builder), window, pacer);
          },
          pipeline.detail};
}

Plan two_level_plan(const Request& request) {
  const Pipeline pipeline = plan_pipeline(request);
  return {[leaders = pipeline.leaders, segments = pipeline.segments, window = pipeline.window,
           local = local_forest(request.problem, pipeline.nodes)](Builder& builder) {
            const Problem& problem = builder.problem();
            const Range operand =
                combines(problem.collective) ? combine_locally(builder, local) : Range{};
            if (local.parent(builder.rank()) == no_rank) {
              pass_along_trees(builder, leaders, segments, operand, window);
            }
            if (problem.spec().receivers == Receivers::all) {
              pass_all_down(builder, local, {problem.bytes, 0});
            }
          },
          pipeline.detail};
}

}  // namespace collbench

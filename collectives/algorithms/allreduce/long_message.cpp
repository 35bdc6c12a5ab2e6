#include "collectives/algorithms/allreduce/planners.hpp"

#include "collectives/algorithms/flows/both_ways.hpp"
#include "collectives/algorithms/flows/downward.hpp"
#include "collectives/algorithms/flows/two_level.hpp"
#include "collectives/algorithms/flows/upward.hpp"
#include "collectives/algorithms/trees/pipeline.hpp"

namespace collbench {

Plan pipeline_allreduce(const Request& request) {
  const Problem& problem = request.problem;
  const Pipeline pipeline = plan_pipeline(request);
  const Segments segments{problem.bytes, pipeline.segment, problem.element_size};
  const Tree tree = pipeline.whole_tree();
  require_operand_order(problem, tree);
  const auto build = [tree, segments, window = pipeline.window,
                      pacer = pipeline.pacer](Builder& builder) {
    pass_both_ways(builder, tree, segments, builder.input(), window, pacer);
  };
  return {build, pipeline.detail};
}

Plan two_level_allreduce(const Request& request) {
  const Problem& problem = request.problem;
  const Pipeline pipeline = plan_pipeline(request);
  const Segments segments{problem.bytes, pipeline.segment, problem.element_size};
  const auto build = [leaders = pipeline.leaders, segments, window = pipeline.window,
                      forest = local_forest(problem, pipeline.nodes)](Builder& builder) {
    const Range local_total = combine_locally(builder, forest);
    if (forest.parent(builder.rank()) == no_rank) {
      pass_both_ways(builder, leaders, segments, local_total, window);
    }
    pass_all_down(builder, forest, {builder.problem().bytes, 0});
  };
  return {build, pipeline.detail};
}

}  // namespace collbench

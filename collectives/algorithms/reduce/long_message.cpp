#include "collectives/algorithms/reduce/planners.hpp"

#include "collectives/algorithms/flows/two_level.hpp"
#include "collectives/algorithms/flows/upward.hpp"
#include "collectives/algorithms/trees/pipeline.hpp"

namespace collbench {

Plan pipeline_reduce(const Request& request) {
  const Problem& problem = request.problem;
  const Pipeline pipeline = plan_pipeline(request);
  const Segments segments{problem.bytes, pipeline.segment, problem.element_size};
  const Tree tree = pipeline.whole_tree();
  require_operand_order(problem, tree);
  const auto build = [tree, segments, pacer = pipeline.pacer](Builder& builder) {
    Upward{builder, tree, segments}.pass_all(pacer);
  };
  return {build, pipeline.detail};
}

Plan two_level_reduce(const Request& request) {
  const Problem& problem = request.problem;
  const Pipeline pipeline = plan_pipeline(request);
  const Segments segments{problem.bytes, pipeline.segment, problem.element_size};
  const auto build = [leaders = pipeline.leaders, segments,
                      forest = local_forest(problem, pipeline.nodes)](Builder& builder) {
    const Range local_total = combine_locally(builder, forest);
    if (forest.parent(builder.rank()) == no_rank) {
      Upward{builder, leaders, segments, local_total, builder.output()}.pass_all();
    }
  };
  return {build, pipeline.detail};
}

}  // namespace collbench

#include "collectives/algorithms/bcast/planners.hpp"

#include "collectives/algorithms/flows/downward.hpp"
#include "collectives/algorithms/flows/two_level.hpp"
#include "collectives/algorithms/trees/pipeline.hpp"

namespace collbench {

Plan pipeline_bcast(const Request& request) {
  const Pipeline pipeline = plan_pipeline(request);
  const auto build = [tree = pipeline.whole_tree(), segment = pipeline.segment,
                      pacer = pipeline.pacer](Builder& builder) {
    pass_all_down(builder, tree, {builder.problem().bytes, segment}, pacer);
  };
  return {build, pipeline.detail};
}

Plan two_level_bcast(const Request& request) {
  const Pipeline pipeline = plan_pipeline(request);
  const auto build = [leaders = pipeline.leaders, segment = pipeline.segment,
                      forest = local_forest(request.problem, pipeline.nodes)](Builder& builder) {
    pass_all_down(builder, leaders, {builder.problem().bytes, segment});
    pass_all_down(builder, forest, {builder.problem().bytes, 0});
  };
  return {build, pipeline.detail};
}

}  // namespace collbench

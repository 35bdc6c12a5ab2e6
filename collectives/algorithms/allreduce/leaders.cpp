#include <fmt/core.h>

#include "collectives/algorithms/allreduce/planners.hpp"
#include "collectives/algorithms/flows/downward.hpp"
#include "collectives/algorithms/flows/two_level.hpp"
#include "collectives/algorithms/trees/leader_groups.hpp"

namespace collbench {
namespace {

// All combine the parts in one order, so all get the same rounding.
void combine_between(Builder& builder, const RankGroup& tops, Range own) {
  const Rank rank = builder.rank();
  std::vector<Range> parts;
  for (const Rank top : tops) {
    parts.push_back(top == rank ? own : builder.scratch(own.size));
    if (top != rank) {
      builder.send(top, own);
      builder.receive(top, parts.back());
    }
  }
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (parts[i].buffer == Buffer::input) {
      parts[i] = builder.scratch(own.size);
      builder.copy(own, parts[i]);
    }
    builder.combine(parts[i - 1], parts[i]);
  }
  if (parts.back() != builder.output()) {
    builder.copy(parts.back(), builder.output());
  }
}

}  // namespace

// Groups of near ranks combine at their fastest, level by level. The last leaders swap their
// totals, and pass the result down. Only leaders send across an uplink, or more than once over
// their link.
//
// Cost: (2 log_(f+1) P - 1) f (alpha + m beta) + log_(f+1) P f m gamma for a fanout of f.
// Limits: messages are whole, so it suits only short ones.
Plan leaders_allreduce(const Request& request) {
  const Problem& problem = request.problem;
  require_commutative(problem, "it combines group by group");
  LeaderForest forest = leader_forest(request.platform, problem.bytes, *request.parameters.fanout);
  std::string detail = fmt::format("top_leaders={}", forest.tops.size());
  return {[forest = std::move(forest)](Builder& builder) {
            if (builder.problem().bytes == 0) {
              return;
            }
            const Range total = combine_locally(builder, forest.trees);
            if (forest.trees.parent(builder.rank()) == no_rank) {
              combine_between(builder, forest.tops, total);
            }
            pass_all_down(builder, forest.trees, {builder.problem().bytes, 0});
          },
          std::move(detail)};
}

}  // namespace collbench

#pragma once

#include <string>

#include "collectives/algorithms/flows/pacer.hpp"
#include "collectives/algorithms/plan.hpp"
#include "collectives/algorithms/trees/pipeline_nodes.hpp"

namespace collbench {

struct Pipeline {
  std::vector<PipelineNode> nodes;
  // Joins the stations' leaders only.
  Tree leaders;
  Bytes segment;
  // For allreduce: how many segments a rank may send up ahead of the results that it has.
  std::int64_t window;
  Pacer pacer;
  std::string detail;

  // With every rank in it.
  Tree whole_tree() const;
};

// A long message goes no faster than the busiest link lets it. So each node gets only as many
// children as its link can feed at the slowest link's rate, and slow nodes become leaves:
//
//               fast
//         +-------+------+       Fast nodes are placed first, breadth first.
//       fast    fast   slow      Where there are too few of them, or the message is short,
//      +--+--+    +              a lower rate buys a shallower tree.
//    slow   slow slow
//
// A cost model picks the rate, the fan-out and the segment size, unless the parameters fix the
// last two. For bcast, reduce and allreduce, which picks its own root. Plans in O(P log P).
Pipeline plan_pipeline(const Request& request);

}  // namespace collbench

#pragma once

#include <string>

#include "collectives/algorithms/flows/pacer.hpp"
#include "collectives/algorithms/flows/segments.hpp"
#include "collectives/algorithms/plan.hpp"
#include "collectives/algorithms/trees/pipeline_nodes.hpp"

namespace collbench {

struct Pipeline {
  PipelineNodes nodes;
  // They join the nodes' leaders only. Segment i takes tree i mod their number.
  std::vector<Tree> leaders;
  Segments segments;
  // For allreduce: how many segments a rank may send up a tree ahead of the results that it has.
  std::int64_t window;
  Pacer pacer;
  std::string detail;

  // With every rank in them.
  std::vector<Tree> whole_trees() const;
};

// A long message goes no faster than the busiest link lets it. So each node and each rack gets only
// as many children as its link can feed at the slowest link's rate, and slow ones become leaves:
//
//               fast
//         +-------+------+       Fast nodes are placed first, breadth first.
//       fast    fast   slow      Where there are too few of them, or the message is short,
//      +--+--+    +              a lower rate buys a shallower tree.
//    slow   slow slow
//
// A variant with the parameter `trees` may split the message over several trees (see packing.hpp),
// which keeps every link busy where one tree would be a long chain or would overload its centre.
//
// Cost: m times the busiest link's load over its rate, plus one segment's way through a tree.
// A cost model picks the trees and the segment size, unless parameters fix them. For bcast, reduce
// and allreduce, which picks its own roots. Plans in O(P log P).
Pipeline plan_pipeline(const Request& request);

}  // namespace collbench

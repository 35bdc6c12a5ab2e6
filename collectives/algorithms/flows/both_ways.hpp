#pragma once

#include "collectives/algorithms/flows/pacer.hpp"
#include "collectives/algorithms/flows/segments.hpp"
#include "collectives/algorithms/trees/tree.hpp"
#include "collectives/schedule/builder.hpp"

namespace collbench {

// One rank's part in an allreduce of `operand` whose results come down the tree while later
// segments still go up it.
//
// Segment k goes up only once result k - window has come down. Otherwise fast ranks would run far
// ahead and fill the switch's queues, where the results would have to wait behind their data.
void pass_both_ways(Builder& builder, const Tree& tree, Segments segments, Range operand,
                    std::int64_t window, Pacer pacer = {});

}  // namespace collbench

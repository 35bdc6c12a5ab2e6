#pragma once

#include <span>

#include "collectives/algorithms/flows/pacer.hpp"
#include "collectives/algorithms/flows/segments.hpp"
#include "collectives/algorithms/trees/tree.hpp"
#include "collectives/schedule/builder.hpp"

namespace collbench {

// One rank's part in a bcast, a reduce or an allreduce whose segments take the trees in turn. In
// an allreduce, results come down a tree while later segments still go up it.
//
// There a segment goes up only once the result of the one `window` places before it in its tree has
// come down. Otherwise fast ranks would run far ahead and fill the switches' queues, where the
// results would have to wait behind their data.
void pass_along_trees(Builder& builder, std::span<const Tree> trees, Segments segments,
                      Range operand, std::int64_t window, Pacer pacer = {});

}  // namespace collbench

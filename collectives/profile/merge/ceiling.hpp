#pragma once

#include "collectives/model/platform/platform.hpp"
#include "collectives/profile/merge/merged_launch.hpp"

namespace collbench {

// The wall time that would remain with the best possible blocking collectives. It is the largest of
// three lower bounds:
//
// - Each rank must still do what it did outside MPI.
// - A call can let a rank go no sooner than the rank is ready. Waiting for a late rank shrinks only
//   if that rank was held in an earlier call, so the program gains no more than the time during
//   which some ready rank was still in a collective.
// - Each link must still carry its data.
//
// Without a platform, data moves in no time.
Time min_wall_time(const MergedLaunch& launch, const std::optional<Platform>& platform);

}  // namespace collbench

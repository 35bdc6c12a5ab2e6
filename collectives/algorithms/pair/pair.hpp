#pragma once

#include "collectives/algorithms/plan.hpp"

// Schemes between the root and its partner. The other ranks do nothing.
namespace collbench {

// About what 128 KiB take at 10 Gbit/s and 1 MiB in shared memory, so that the default sizes run
// from where the computation decides to where the message does.
inline constexpr Parameters overlap_defaults{.compute = 100};

// As many messages as OSU has in flight.
inline constexpr Parameters bandwidth_defaults{.window = 64};

// What a result row says of a call that takes this long.
Time reported_time(Collective collective, const Parameters& parameters, Time whole_call);

// Throws Unsupported for a single rank.
void require_partner(const Problem& problem);

Plan blocking_pingpong(const Request& request);

Plan windowed_bandwidth(const Request& request);

Plan sender_overlap(const Request& request);
Plan receiver_overlap(const Request& request);
Plan both_overlap(const Request& request);
Plan blocking_overlap(const Request& request);

}  // namespace collbench

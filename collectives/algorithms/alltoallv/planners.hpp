#pragma once

#include "collectives/algorithms/plan.hpp"

namespace collbench {

Plan linear_alltoallv(const Request& request);
Plan rotated_alltoallv(const Request& request);
Plan pairwise_alltoallv(const Request& request);
Plan windowed_alltoallv(const Request& request);

// Under the eager limit of TCP transports, and a fraction of a shallow queue.
inline constexpr Bytes usual_segment = 16 * KiB;
inline constexpr Bytes smallest_segment = 4 * KiB;

// For any collective whose blocks go straight from their sources to their receivers.
Plan delay_plan(const Request& request);
inline constexpr Parameters delay_defaults{.segment = 0, .pace = 100, .queue = from_platform};
inline constexpr const char* delay_description =
    "Pieces wait for planned times at which all ports on their route are free";

// The control: the same pieces in the same order, all at once.
Plan delay_off_alltoallv(const Request& request);

Plan phases_alltoallv(const Request& request);
Plan backoff_alltoallv(const Request& request);
Plan fixed_gap_alltoallv(const Request& request);

// These two are also for alltoall.
Plan paced_rotated_alltoallv(const Request& request);
inline constexpr Parameters paced_rotated_defaults{.segment = 0, .pace = 100};
inline constexpr const char* paced_rotated_description =
    "Peers take turns at one rate that all links can carry; needs only a rank's own counts";

Plan receiver_driven_alltoallv(const Request& request);
inline constexpr Parameters receiver_driven_defaults{.segment = 0, .queue = from_platform};
inline constexpr const char* receiver_driven_description =
    "Receivers ask for pieces, a queue's worth at a time; needs only a rank's own counts";

}  // namespace collbench

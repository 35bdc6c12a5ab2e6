#pragma once

#include "collectives/algorithms/plan.hpp"

// Alltoallv that keeps the queues of a switch from overflowing: delay insertion and its rivals.
namespace collbench {

Plan delay_alltoallv(const Request& request);
// The control: the same pieces in the same order, all at once.
Plan delay_off_alltoallv(const Request& request);

Plan phases_alltoallv(const Request& request);
Plan backoff_alltoallv(const Request& request);
Plan fixed_gap_alltoallv(const Request& request);
Plan receiver_driven_alltoallv(const Request& request);

}  // namespace collbench

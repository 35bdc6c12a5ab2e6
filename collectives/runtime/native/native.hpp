#pragma once

#include <memory>

#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/runtime/runnable.hpp"
#include "collectives/schedule/problem.hpp"

namespace collbench {

// The MPI library's own collective, on a communicator that must outlive it.
// Throws Unsupported, on all ranks, for a problem too large for MPI's int arguments, or if the
// library lacks the call.
std::unique_ptr<Runnable> make_native(const Problem& problem, const Communicator& communicator,
                                      CallMode mode = CallMode::blocking);
bool library_has_call(Collective collective, CallMode mode);

// The same for pingpong and overlap, as plain MPI calls. Overlap's sender computes for this long.
std::unique_ptr<Runnable> make_native_pair(const Problem& problem, const Communicator& communicator,
                                           Time compute);

// And for bandwidth and bibandwidth, with so many messages in flight each way.
std::unique_ptr<Runnable> make_native_window(const Problem& problem,
                                             const Communicator& communicator, std::int64_t window);

}  // namespace collbench

#pragma once

#include <vector>

#include "collectives/model/predictor/message.hpp"
#include "collectives/runtime/executor/execution.hpp"
#include "collectives/runtime/mpi/synced_clock.hpp"

namespace collbench {

// Collective. The messages of the execution's last run, which began at `start` on the shared clock
// and recorded its times. `group` is the part of `ranks` on which it ran.
std::vector<Message> measured_messages(const Execution& execution, const SyncedClock& clock,
                                       Time start, const Communicator& group,
                                       const Communicator& ranks);

}  // namespace collbench

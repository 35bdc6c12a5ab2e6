#include "collectives/runtime/shm/node_group.hpp"

#include "collectives/base/errors.hpp"
#include "collectives/runtime/mpi/clock.hpp"

namespace collbench {

NodeGroup& NodeGroup::of(const Communicator& ranks) {
  if (time_is_simulated()) {
    throw Unsupported("the simulator does not model shared memory");
  }
  return ranks.attachment<NodeGroup>(ranks);
}

NodeMemory& NodeGroup::memory(const Communicator& ranks) {
  if (!memory_ && refusal_.empty()) {
    try {
      memory_.emplace(ranks, placement_);
    } catch (const Unsupported& error) {
      refusal_ = error.what();
    }
  }
  if (!refusal_.empty()) {
    throw Unsupported(refusal_);
  }
  return *memory_;
}

}  // namespace collbench

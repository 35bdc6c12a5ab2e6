#pragma once

#include <memory>
#include <vector>

#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/runtime/mpi/handles.hpp"
#include "collectives/schedule/schedule.hpp"

namespace collbench {

// One rank's schedule with all that can be worked out before a call. It never changes, so any
// number of executions can share it.
struct CompiledSchedule {
  // A send or a receive in MPI's terms, with its tag in lane 0.
  struct Envelope {
    int count = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    Rank peer = no_rank;
    int tag = 0;
  };

  // It may outlive the communicator.
  CompiledSchedule(Schedule steps, const Communicator& communicator, Bytes element_size);

  Schedule schedule;
  Dependents dependents;
  std::shared_ptr<MessageContext> messages;
  Bytes element_size;
  std::vector<StepId> first_steps;
  // By step.
  std::vector<Envelope> envelopes;
  std::vector<OwnedType> oversize_types;
  bool holds_from_entry = false;
};

}  // namespace collbench

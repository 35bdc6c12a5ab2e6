// MPI's twelve sends: four modes, each blocking, non-blocking and persistent.
#include "collectives/trace/record/calls.hpp"
#include "collectives/trace/record/messages.hpp"

namespace collbench::trace {

int trace_send(const PendingCall& call, SendMode mode, Unused /*buffer*/, int count,
               MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
  return record_call(call, [&](Record& record) {
    record_blocking(record, outgoing(count, type, peer, tag, mode), comm);
  });
}

int trace_isend(const PendingCall& call, SendMode mode, Unused /*buffer*/, int count,
                MPI_Datatype type, int peer, int tag, MPI_Comm comm, Handles<MPI_Request> request) {
  return record_call(call, [&](Record& record) {
    recorder->requests.add(*request,
                           record_start(record, outgoing(count, type, peer, tag, mode), comm));
  });
}

int trace_send_init(const PendingCall& call, SendMode mode, Unused /*buffer*/, int count,
                    MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                    Handles<MPI_Request> request) {
  return record_call(call, [&](Record& record) {
    remember_persistent(record, outgoing(count, type, peer, tag, mode), comm, *request);
  });
}

}  // namespace collbench::trace

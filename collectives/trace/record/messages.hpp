#pragma once

#include "collectives/trace/record/recorder.hpp"

// The lines of point-to-point calls. A message with MPI_PROC_NULL has none.
namespace collbench::trace {

inline Envelope outgoing(int count, MPI_Datatype type, int peer, int tag,
                         SendMode mode = SendMode::standard) {
  return {true, peer, tag, bytes_of(count, type), mode};
}

inline Envelope incoming(int peer, int tag) {
  return {false, peer, tag};
}

inline Envelope incoming(const MPI_Status& status) {
  return {false, status.MPI_SOURCE, status.MPI_TAG};
}

// For a call that gives a status. Only that resolves a wildcard, so it is never ignored.
template <class Describe>
int record_with_status(const PendingCall& call, Statuses status, Describe describe) {
  MPI_Status own;
  if (status.are_ignored()) {
    status.replace_with(&own);
  }
  return record_call(call, [&](Record& record) { describe(record, status[0]); });
}

void record_blocking(Record& record, Envelope envelope, MPI_Comm comm);
void record_probe(Record& record, const MPI_Status& status, MPI_Comm comm);

// A message that is started now, and its entry for a table of handles.
KnownRequest record_start(Record& record, Envelope envelope, MPI_Comm comm);
void record_wait(Record& record, const KnownRequest& request, const MPI_Status& status);

void remember_persistent(Record& record, Envelope envelope, MPI_Comm comm, MPI_Request handle);
// Open MPI replaces the handle of a buffered send whose last message is still under way.
void record_restart(Record& record, MPI_Request before, MPI_Request after);

// `handle` is from before the call. Unless it is persistent or `stays`, it is forgotten.
void record_completion(Record& record, MPI_Request handle, const MPI_Status& status,
                       bool stays = false);

}  // namespace collbench::trace

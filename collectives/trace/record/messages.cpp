#include "collectives/trace/record/messages.hpp"

#include <utility>

namespace collbench::trace {
namespace {

bool has_line(const Envelope& envelope) {
  return envelope.peer != MPI_PROC_NULL && envelope.communicator != no_communicator;
}

void write_message(Record& record, const Envelope& envelope, std::int64_t request) {
  const auto& [is_send, peer, tag, bytes, mode, communicator] = envelope;
  if (is_send) {
    record.line("send", communicator, peer, tag, bytes, mode, request);
  } else {
    record.line("receive", communicator, peer == MPI_ANY_SOURCE ? any : peer,
                tag == MPI_ANY_TAG ? any : tag, request);
  }
}

Envelope with_communicator(Record& record, Envelope envelope, MPI_Comm comm) {
  if (envelope.peer != MPI_PROC_NULL) {
    envelope.communicator = record.number_of(comm);
  }
  return envelope;
}

// Whether its messages were counted as unmodelled.
bool is_foreign(const Envelope& envelope) {
  return envelope.peer != MPI_PROC_NULL && envelope.communicator == no_communicator;
}

constexpr std::string_view of_unmodelled = " of an unmodelled request";

}  // namespace

void record_blocking(Record& record, Envelope envelope, MPI_Comm comm) {
  envelope = with_communicator(record, envelope, comm);
  if (has_line(envelope)) {
    write_message(record, envelope, no_request);
  }
}

void record_probe(Record& record, const MPI_Status& status, MPI_Comm comm) {
  const Envelope envelope = with_communicator(record, incoming(status), comm);
  if (has_line(envelope)) {
    record.line("probe", envelope.communicator, envelope.peer, envelope.tag);
  }
}

KnownRequest record_start(Record& record, Envelope envelope, MPI_Comm comm) {
  KnownRequest request{.number = record.next_request(),
                       .envelope = with_communicator(record, envelope, comm)};
  if (has_line(request.envelope)) {
    request.started_as = request.number;
    write_message(record, request.envelope, request.number);
  }
  return request;
}

void record_wait(Record& record, const KnownRequest& request, const MPI_Status& status) {
  if (is_foreign(request.envelope)) {
    record.unmodelled(of_unmodelled);
  }
  if (request.started_as == no_request) {
    return;
  }
  int was_cancelled = 0;
  PMPI_Test_cancelled(&status, &was_cancelled);
  if (was_cancelled != 0) {
    record.line("cancelled", request.started_as);
  } else if (request.envelope.is_send) {
    record.line("sent", request.started_as);
  } else {
    record.line("received", request.started_as, status.MPI_SOURCE, status.MPI_TAG);
  }
}

void remember_persistent(Record& record, Envelope envelope, MPI_Comm comm, MPI_Request handle) {
  recorder->requests.add(handle, {.number = record.next_request(),
                                  .is_persistent = true,
                                  .envelope = with_communicator(record, envelope, comm)});
}

void record_restart(Record& record, MPI_Request before, MPI_Request after) {
  KnownRequest* const request = recorder->requests.find(before, record.start().last_request);
  if (request == nullptr || is_foreign(request->envelope)) {
    record.unmodelled(of_unmodelled);
  } else if (has_line(request->envelope)) {
    request->started_as = record.next_request();
    write_message(record, request->envelope, request->started_as);
  }
  if (request != nullptr && after != before) {
    KnownRequest moved = *request;
    moved.number = record.next_request();
    recorder->requests.remove(before, request);
    recorder->requests.add(after, moved);
  }
}

void record_completion(Record& record, MPI_Request handle, const MPI_Status& status, bool stays) {
  if (handle == MPI_REQUEST_NULL) {
    return;
  }
  KnownRequest* const request = recorder->requests.find(handle, record.start().last_request);
  if (request == nullptr) {
    record.unmodelled(of_unmodelled);
    return;
  }
  record_wait(record, *request, status);
  request->started_as = no_request;
  if (!request->is_persistent && !stays) {
    recorder->requests.remove(handle, request);
  }
}

}  // namespace collbench::trace

// Receives, exchanges and probes.
#include <optional>

#include "collectives/trace/record/calls.hpp"
#include "collectives/trace/record/messages.hpp"

namespace collbench::trace {
namespace {

void record_exchange(Record& record, const Envelope& sent, const MPI_Status& status,
                     MPI_Comm comm) {
  if (record.number_of(comm) == no_communicator) {
    return;
  }
  const KnownRequest receive = record_start(record, incoming(status), comm);
  const KnownRequest send = record_start(record, sent, comm);
  record_wait(record, send, status);
  record_wait(record, receive, status);
}

// The message is taken at once, so its receive is posted here and waited for in MPI_Mrecv.
void record_match(Record& record, MPI_Message message, const MPI_Status& status, MPI_Comm comm) {
  KnownRequest receive{.number = record.next_request(), .envelope = incoming(status)};
  if (record.number_of(comm) != no_communicator) {
    record_probe(record, status, comm);
    receive = record_start(record, incoming(status), comm);
  }
  recorder->messages.add(message, receive);
}

std::optional<KnownRequest> take_match(Record& record, MPI_Message message) {
  const KnownRequest* const known = recorder->messages.find(message, record.start().last_request);
  if (known == nullptr) {
    record.unmodelled(" of an unknown message");
    return {};
  }
  const KnownRequest receive = *known;
  recorder->messages.remove(message, known);
  return receive;
}

}  // namespace

int trace_recv(const PendingCall& call, Unused /*buffer*/, Unused /*count*/, Unused /*type*/,
               Unused /*peer*/, Unused /*tag*/, MPI_Comm comm, Statuses given) {
  return record_with_status(call, given, [&](Record& record, const MPI_Status& status) {
    record_blocking(record, incoming(status), comm);
  });
}

int trace_irecv(const PendingCall& call, Unused /*buffer*/, Unused /*count*/, Unused /*type*/,
                int peer, int tag, MPI_Comm comm, Handles<MPI_Request> request) {
  return record_call(call, [&](Record& record) {
    recorder->requests.add(*request, record_start(record, incoming(peer, tag), comm));
  });
}

int trace_recv_init(const PendingCall& call, Unused /*buffer*/, Unused /*count*/, Unused /*type*/,
                    int peer, int tag, MPI_Comm comm, Handles<MPI_Request> request) {
  return record_call(call, [&](Record& record) {
    remember_persistent(record, incoming(peer, tag), comm, *request);
  });
}

int trace_sendrecv(const PendingCall& call, Unused /*input*/, int send_count,
                   MPI_Datatype send_type, int to, int send_tag, Unused /*output*/,
                   Unused /*count*/, Unused /*type*/, Unused /*from*/, Unused /*tag*/,
                   MPI_Comm comm, Statuses given) {
  return record_with_status(call, given, [&](Record& record, const MPI_Status& status) {
    record_exchange(record, outgoing(send_count, send_type, to, send_tag), status, comm);
  });
}

int trace_sendrecv_replace(const PendingCall& call, Unused /*buffer*/, int count, MPI_Datatype type,
                           int to, int send_tag, Unused /*from*/, Unused /*tag*/, MPI_Comm comm,
                           Statuses given) {
  return trace_sendrecv(call, {}, count, type, to, send_tag, {}, {}, {}, {}, {}, comm, given);
}

int trace_probe(const PendingCall& call, Unused /*peer*/, Unused /*tag*/, MPI_Comm comm,
                Statuses given) {
  return record_with_status(call, given, [&](Record& record, const MPI_Status& status) {
    record_probe(record, status, comm);
  });
}

int trace_iprobe(const PendingCall& call, Unused /*peer*/, Unused /*tag*/, MPI_Comm comm,
                 const int* found, Statuses given) {
  return record_with_status(call, given, [&](Record& record, const MPI_Status& status) {
    *found != 0 ? record_probe(record, status, comm) : record.found_nothing();
  });
}

int trace_mprobe(const PendingCall& call, Unused /*peer*/, Unused /*tag*/, MPI_Comm comm,
                 Handles<MPI_Message> message, Statuses given) {
  return record_with_status(call, given, [&](Record& record, const MPI_Status& status) {
    record_match(record, *message, status, comm);
  });
}

int trace_improbe(const PendingCall& call, Unused /*peer*/, Unused /*tag*/, MPI_Comm comm,
                  const int* found, Handles<MPI_Message> message, Statuses given) {
  return record_with_status(call, given, [&](Record& record, const MPI_Status& status) {
    *found != 0 ? record_match(record, *message, status, comm) : record.found_nothing();
  });
}

int trace_mrecv(const PendingCall& call, Unused /*buffer*/, Unused /*count*/, Unused /*type*/,
                Handles<MPI_Message> message, Statuses given) {
  const MPI_Message matched = message ? *message : MPI_MESSAGE_NULL;
  return record_with_status(call, given, [&](Record& record, const MPI_Status& status) {
    if (const auto receive = take_match(record, matched)) {
      record_wait(record, *receive, status);
    }
  });
}

int trace_imrecv(const PendingCall& call, Unused /*buffer*/, Unused /*count*/, Unused /*type*/,
                 Handles<MPI_Message> message, Handles<MPI_Request> request) {
  const MPI_Message matched = message ? *message : MPI_MESSAGE_NULL;
  return record_call(call, [&](Record& record) {
    if (auto receive = take_match(record, matched)) {
      receive->number = record.next_request();
      recorder->requests.add(*request, *receive);
    }
  });
}

}  // namespace collbench::trace

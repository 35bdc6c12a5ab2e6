// Receives, exchanges and probes.
#include <optional>

#include "collectives/trace/record/messages.hpp"

namespace collbench::preload {
namespace {

void record_exchange(Record& record, const Envelope& sent, const MPI_Status& status,
                     MPI_Comm comm) {
  if (record.number_of(comm) == trace::no_communicator) {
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
  if (record.number_of(comm) != trace::no_communicator) {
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

extern "C" {

int MPI_Recv(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
             MPI_Status* given) {
  return traced_with(
      given, __func__,
      [=](MPI_Status* status) { return PMPI_Recv(buffer, count, type, peer, tag, comm, status); },
      [=](Record& record, const MPI_Status& status) {
        record_blocking(record, incoming(status), comm);
      });
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return traced(
      __func__, [=] { return PMPI_Irecv(buffer, count, type, peer, tag, comm, request); },
      [=](Record& record) {
        recorder->requests.add(*request, record_start(record, incoming(peer, tag), comm));
      });
}

int MPI_Recv_init(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  return traced(
      __func__, [=] { return PMPI_Recv_init(buffer, count, type, peer, tag, comm, request); },
      [=](Record& record) { remember_persistent(record, incoming(peer, tag), comm, *request); });
}

int MPI_Sendrecv(const void* input, int send_count, MPI_Datatype send_type, int to, int send_tag,
                 void* output, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                 MPI_Status* given) {
  return traced_with(
      given, __func__,
      [=](MPI_Status* status) {
        return PMPI_Sendrecv(input, send_count, send_type, to, send_tag, output, count, type, from,
                             tag, comm, status);
      },
      [=](Record& record, const MPI_Status& status) {
        record_exchange(record, outgoing(send_count, send_type, to, send_tag), status, comm);
      });
}

int MPI_Sendrecv_replace(void* buffer, int count, MPI_Datatype type, int to, int send_tag, int from,
                         int tag, MPI_Comm comm, MPI_Status* given) {
  return traced_with(
      given, __func__,
      [=](MPI_Status* status) {
        return PMPI_Sendrecv_replace(buffer, count, type, to, send_tag, from, tag, comm, status);
      },
      [=](Record& record, const MPI_Status& status) {
        record_exchange(record, outgoing(count, type, to, send_tag), status, comm);
      });
}

int MPI_Probe(int peer, int tag, MPI_Comm comm, MPI_Status* given) {
  return traced_with(
      given, __func__, [=](MPI_Status* status) { return PMPI_Probe(peer, tag, comm, status); },
      [=](Record& record, const MPI_Status& status) { record_probe(record, status, comm); });
}

int MPI_Iprobe(int peer, int tag, MPI_Comm comm, int* found, MPI_Status* given) {
  return traced_with(
      given, __func__,
      [=](MPI_Status* status) { return PMPI_Iprobe(peer, tag, comm, found, status); },
      [=](Record& record, const MPI_Status& status) {
        *found != 0 ? record_probe(record, status, comm) : record.found_nothing();
      });
}

int MPI_Mprobe(int peer, int tag, MPI_Comm comm, MPI_Message* message, MPI_Status* given) {
  return traced_with(
      given, __func__,
      [=](MPI_Status* status) { return PMPI_Mprobe(peer, tag, comm, message, status); },
      [=](Record& record, const MPI_Status& status) {
        record_match(record, *message, status, comm);
      });
}

int MPI_Improbe(int peer, int tag, MPI_Comm comm, int* found, MPI_Message* message,
                MPI_Status* given) {
  return traced_with(
      given, __func__,
      [=](MPI_Status* status) { return PMPI_Improbe(peer, tag, comm, found, message, status); },
      [=](Record& record, const MPI_Status& status) {
        *found != 0 ? record_match(record, *message, status, comm) : record.found_nothing();
      });
}

int MPI_Mrecv(void* buffer, int count, MPI_Datatype type, MPI_Message* message, MPI_Status* given) {
  const MPI_Message matched = message != nullptr ? *message : MPI_MESSAGE_NULL;
  return traced_with(
      given, __func__,
      [=](MPI_Status* status) { return PMPI_Mrecv(buffer, count, type, message, status); },
      [=](Record& record, const MPI_Status& status) {
        if (const auto receive = take_match(record, matched)) {
          record_wait(record, *receive, status);
        }
      });
}

int MPI_Imrecv(void* buffer, int count, MPI_Datatype type, MPI_Message* message,
               MPI_Request* request) {
  const MPI_Message matched = message != nullptr ? *message : MPI_MESSAGE_NULL;
  return traced(
      __func__, [=] { return PMPI_Imrecv(buffer, count, type, message, request); },
      [=](Record& record) {
        if (auto receive = take_match(record, matched)) {
          receive->number = record.next_request();
          recorder->requests.add(*request, *receive);
        }
      });
}

}  // extern "C"
}  // namespace collbench::preload

// MPI's twelve sends: four modes, each blocking, non-blocking and persistent.
#include "collectives/trace/record/messages.hpp"

namespace collbench::preload {
namespace {

using trace::SendMode;

template <auto send, SendMode mode>
[[gnu::always_inline]] inline int send_and_wait(const char* name, const void* buffer, int count,
                                                MPI_Datatype type, int peer, int tag,
                                                MPI_Comm comm) {
  return traced(
      name, [=] { return send(buffer, count, type, peer, tag, comm); },
      [=](Record& record) {
        record_blocking(record, outgoing(count, type, peer, tag, mode), comm);
      });
}

template <auto send, SendMode mode, bool is_persistent>
[[gnu::always_inline]] inline int send_by_request(const char* name, const void* buffer, int count,
                                                  MPI_Datatype type, int peer, int tag,
                                                  MPI_Comm comm, MPI_Request* request) {
  return traced(
      name, [=] { return send(buffer, count, type, peer, tag, comm, request); },
      [=](Record& record) {
        const Envelope envelope = outgoing(count, type, peer, tag, mode);
        if (is_persistent) {
          remember_persistent(record, envelope, comm, *request);
        } else {
          recorder->requests.add(*request, record_start(record, envelope, comm));
        }
      });
}

}  // namespace

#define COLLBENCH_SEND(name, mode)                                                               \
  int name(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) { \
    return send_and_wait<P##name, mode>(#name, buffer, count, type, peer, tag, comm);            \
  }

#define COLLBENCH_SEND_BY_REQUEST(name, mode, is_persistent)                                    \
  int name(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,  \
           MPI_Request* request) {                                                              \
    return send_by_request<P##name, mode, is_persistent>(#name, buffer, count, type, peer, tag, \
                                                         comm, request);                        \
  }

extern "C" {

COLLBENCH_SEND(MPI_Send, SendMode::standard)
COLLBENCH_SEND(MPI_Rsend, SendMode::standard)
COLLBENCH_SEND(MPI_Ssend, SendMode::synchronous)
COLLBENCH_SEND(MPI_Bsend, SendMode::buffered)

COLLBENCH_SEND_BY_REQUEST(MPI_Isend, SendMode::standard, false)
COLLBENCH_SEND_BY_REQUEST(MPI_Irsend, SendMode::standard, false)
COLLBENCH_SEND_BY_REQUEST(MPI_Issend, SendMode::synchronous, false)
COLLBENCH_SEND_BY_REQUEST(MPI_Ibsend, SendMode::buffered, false)

COLLBENCH_SEND_BY_REQUEST(MPI_Send_init, SendMode::standard, true)
COLLBENCH_SEND_BY_REQUEST(MPI_Rsend_init, SendMode::standard, true)
COLLBENCH_SEND_BY_REQUEST(MPI_Ssend_init, SendMode::synchronous, true)
COLLBENCH_SEND_BY_REQUEST(MPI_Bsend_init, SendMode::buffered, true)

}  // extern "C"
}  // namespace collbench::preload

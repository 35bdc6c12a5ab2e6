#pragma once

#include "collectives/runtime/native/arguments.hpp"
#include "collectives/trace/record/call.hpp"
#include "collectives/trace/record/recorder.hpp"

// Each of these makes a call, records it and returns its code. The last parameters are those of
// the MPI function, in their order.
namespace collbench::trace {

// send_calls.cpp
int trace_send(const PendingCall& call, SendMode mode, Unused buffer, int count, MPI_Datatype type,
               int peer, int tag, MPI_Comm comm);
int trace_isend(const PendingCall& call, SendMode mode, Unused buffer, int count, MPI_Datatype type,
                int peer, int tag, MPI_Comm comm, Handles<MPI_Request> request);
int trace_send_init(const PendingCall& call, SendMode mode, Unused buffer, int count,
                    MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                    Handles<MPI_Request> request);

// receive_calls.cpp
int trace_recv(const PendingCall& call, Unused buffer, Unused count, Unused type, Unused peer,
               Unused tag, MPI_Comm comm, Statuses given);
int trace_irecv(const PendingCall& call, Unused buffer, Unused count, Unused type, int peer,
                int tag, MPI_Comm comm, Handles<MPI_Request> request);
int trace_recv_init(const PendingCall& call, Unused buffer, Unused count, Unused type, int peer,
                    int tag, MPI_Comm comm, Handles<MPI_Request> request);
int trace_sendrecv(const PendingCall& call, Unused input, int send_count, MPI_Datatype send_type,
                   int to, int send_tag, Unused output, Unused count, Unused type, Unused from,
                   Unused tag, MPI_Comm comm, Statuses given);
int trace_sendrecv_replace(const PendingCall& call, Unused buffer, int count, MPI_Datatype type,
                           int to, int send_tag, Unused from, Unused tag, MPI_Comm comm,
                           Statuses given);
int trace_probe(const PendingCall& call, Unused peer, Unused tag, MPI_Comm comm, Statuses given);
int trace_iprobe(const PendingCall& call, Unused peer, Unused tag, MPI_Comm comm, const int* found,
                 Statuses given);
int trace_mprobe(const PendingCall& call, Unused peer, Unused tag, MPI_Comm comm,
                 Handles<MPI_Message> message, Statuses given);
int trace_improbe(const PendingCall& call, Unused peer, Unused tag, MPI_Comm comm, const int* found,
                  Handles<MPI_Message> message, Statuses given);
int trace_mrecv(const PendingCall& call, Unused buffer, Unused count, Unused type,
                Handles<MPI_Message> message, Statuses given);
int trace_imrecv(const PendingCall& call, Unused buffer, Unused count, Unused type,
                 Handles<MPI_Message> message, Handles<MPI_Request> request);

// request_calls.cpp
int trace_wait(const PendingCall& call, Handles<MPI_Request> request, Statuses given);
int trace_test(const PendingCall& call, Handles<MPI_Request> request, const int* is_done,
               Statuses given);
int trace_waitall(const PendingCall& call, int count, Handles<MPI_Request> requests,
                  Statuses given);
int trace_testall(const PendingCall& call, int count, Handles<MPI_Request> requests,
                  const int* is_done, Statuses given);
int trace_waitany(const PendingCall& call, int count, Handles<MPI_Request> requests, Indices index,
                  Statuses given);
int trace_testany(const PendingCall& call, int count, Handles<MPI_Request> requests, Indices index,
                  const int* is_done, Statuses given);
int trace_waitsome(const PendingCall& call, int count, Handles<MPI_Request> requests,
                   const int* done, Indices indices, Statuses given);
int trace_request_get_status(const PendingCall& call, MPI_Request request, const int* is_done,
                             Statuses given);
int trace_start(const PendingCall& call, Handles<MPI_Request> request);
int trace_startall(const PendingCall& call, int count, Handles<MPI_Request> requests);
int trace_request_free(const PendingCall& call, Handles<MPI_Request> request);

// collective_calls.cpp
// Any collective that collbench can serve itself.
int trace_served(const PendingCall& call, const Arguments& arguments);
// A reduction with one count and no root.
int trace_reduction(const PendingCall& call, Operation operation, Unused input, Unused output,
                    int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);

// neighbor_calls.cpp
// MPI_Neighbor_allgather and MPI_Neighbor_alltoall.
int trace_neighbors(const PendingCall& call, Collective collective, Unused input, int count,
                    MPI_Datatype type, Unused output, Unused received, Unused received_type,
                    MPI_Comm comm);
int trace_neighbor_allgatherv(const PendingCall& call, Unused input, int count, MPI_Datatype type,
                              Unused output, Unused received, Unused places, Unused received_type,
                              MPI_Comm comm);
int trace_neighbor_alltoallv(const PendingCall& call, Unused input, const int* counts,
                             Unused origins, MPI_Datatype type, Unused output, Unused received,
                             Unused places, Unused received_type, MPI_Comm comm);
int trace_neighbor_alltoallw(const PendingCall& call, Unused input, const int* counts,
                             Unused origins, Handles<MPI_Datatype> types, Unused output,
                             Unused received, Unused places, Unused received_types, MPI_Comm comm);

// communicator_calls.cpp
// For a call that all ranks of `parent` make.
int trace_new_communicator(const PendingCall& call, MPI_Comm parent, Handles<MPI_Comm> made);
int trace_comm_create_group(const PendingCall& call, MPI_Comm parent, Unused group, int tag,
                            Handles<MPI_Comm> made);
int trace_intercomm_merge(const PendingCall& call, MPI_Comm parent, Unused is_high,
                          Handles<MPI_Comm> made);
int trace_comm_idup(const PendingCall& call, MPI_Comm parent, Handles<MPI_Comm> made);
int trace_comm_free(const PendingCall& call, Handles<MPI_Comm> comm);
int trace_comm_disconnect(const PendingCall& call, Handles<MPI_Comm> comm);

}  // namespace collbench::trace

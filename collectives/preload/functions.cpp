// The MPI functions that the preload replaces, in C and in Fortran. A row has the function's name,
// the name in lower case, its number of parameters in C, and what is done with a call
// (handlers.hpp).
//
// MPI_Init and MPI_Finalize are in lifetime.cpp, and the forms with 64-bit counts in
// large_count_functions.cpp.
#include "collectives/preload/handlers.hpp"
#include "collectives/preload/type_lists.hpp"
#include "collectives/preload/wrap.hpp"

namespace collbench::preload {

using namespace trace;

// The collectives that collbench can serve.
COLLBENCH_WRAP(Barrier, barrier, 1, Served<barrier_arguments>)
COLLBENCH_WRAP(Bcast, bcast, 5, Served<bcast_arguments>)
COLLBENCH_WRAP(Gather, gather, 8, Served<gather_arguments>)
COLLBENCH_WRAP(Gatherv, gatherv, 9, Served<gatherv_arguments>)
COLLBENCH_WRAP(Reduce, reduce, 7, Served<reduce_arguments>)
COLLBENCH_WRAP(Allreduce, allreduce, 6, Served<allreduce_arguments>)
COLLBENCH_WRAP(Alltoallv, alltoallv, 9, Served<alltoallv_arguments>)
COLLBENCH_WRAP(Scatter, scatter, 8, Served<scatter_arguments>)
COLLBENCH_WRAP(Scatterv, scatterv, 9, Served<scatterv_arguments>)
COLLBENCH_WRAP(Allgather, allgather, 7, Served<allgather_arguments>)
COLLBENCH_WRAP(Allgatherv, allgatherv, 8, Served<allgatherv_arguments>)
COLLBENCH_WRAP(Alltoall, alltoall, 7, Served<alltoall_arguments>)
COLLBENCH_WRAP(Alltoallw, alltoallw, 9, Served<alltoallw_with_c_types>)
COLLBENCH_WRAP(Reduce_scatter, reduce_scatter, 6, Served<reduce_scatter_arguments>)
COLLBENCH_WRAP(Reduce_scatter_block, reduce_scatter_block, 6,
               Served<reduce_scatter_block_arguments>)

// The other blocking collectives.
COLLBENCH_WRAP(
    Scan, scan, 6,
    Profiled<scan_arguments<Collective::scan>, Traced<trace_reduction, Collective::scan>>)
COLLBENCH_WRAP(
    Exscan, exscan, 6,
    Profiled<scan_arguments<Collective::exscan>, Traced<trace_reduction, Collective::exscan>>)
COLLBENCH_WRAP(Neighbor_allgather, neighbor_allgather, 7,
               Traced<trace_neighbors, Collective::neighbor_allgather>)
COLLBENCH_WRAP(Neighbor_allgatherv, neighbor_allgatherv, 8, Traced<trace_neighbor_allgatherv>)
COLLBENCH_WRAP(Neighbor_alltoall, neighbor_alltoall, 7,
               Traced<trace_neighbors, Collective::neighbor_alltoall>)
COLLBENCH_WRAP(Neighbor_alltoallv, neighbor_alltoallv, 9, Traced<trace_neighbor_alltoallv>)
COLLBENCH_WRAP(Neighbor_alltoallw, neighbor_alltoallw, 9, Traced<trace_neighbor_alltoallw>)

// Sends.
COLLBENCH_WRAP(Send, send, 6, PointToPoint<trace_send, SendMode::standard>)
COLLBENCH_WRAP(Rsend, rsend, 6, PointToPoint<trace_send, SendMode::standard>)
COLLBENCH_WRAP(Ssend, ssend, 6, PointToPoint<trace_send, SendMode::synchronous>)
COLLBENCH_WRAP(Bsend, bsend, 6, PointToPoint<trace_send, SendMode::buffered>)
COLLBENCH_WRAP(Isend, isend, 7, PointToPoint<trace_isend, SendMode::standard>)
COLLBENCH_WRAP(Irsend, irsend, 7, PointToPoint<trace_isend, SendMode::standard>)
COLLBENCH_WRAP(Issend, issend, 7, PointToPoint<trace_isend, SendMode::synchronous>)
COLLBENCH_WRAP(Ibsend, ibsend, 7, PointToPoint<trace_isend, SendMode::buffered>)
COLLBENCH_WRAP(Send_init, send_init, 7, PointToPoint<trace_send_init, SendMode::standard>)
COLLBENCH_WRAP(Rsend_init, rsend_init, 7, PointToPoint<trace_send_init, SendMode::standard>)
COLLBENCH_WRAP(Ssend_init, ssend_init, 7, PointToPoint<trace_send_init, SendMode::synchronous>)
COLLBENCH_WRAP(Bsend_init, bsend_init, 7, PointToPoint<trace_send_init, SendMode::buffered>)

// Receives and probes.
COLLBENCH_WRAP(Recv, recv, 7, PointToPoint<trace_recv>)
COLLBENCH_WRAP(Irecv, irecv, 7, PointToPoint<trace_irecv>)
COLLBENCH_WRAP(Recv_init, recv_init, 7, PointToPoint<trace_recv_init>)
COLLBENCH_WRAP(Sendrecv, sendrecv, 12, PointToPoint<trace_sendrecv>)
COLLBENCH_WRAP(Sendrecv_replace, sendrecv_replace, 9, PointToPoint<trace_sendrecv_replace>)
COLLBENCH_WRAP(Probe, probe, 4, PointToPoint<trace_probe>)
COLLBENCH_WRAP(Iprobe, iprobe, 5, PointToPoint<trace_iprobe>)
COLLBENCH_WRAP(Mprobe, mprobe, 5, PointToPoint<trace_mprobe>)
COLLBENCH_WRAP(Improbe, improbe, 6, PointToPoint<trace_improbe>)
COLLBENCH_WRAP(Mrecv, mrecv, 5, PointToPoint<trace_mrecv>)
COLLBENCH_WRAP(Imrecv, imrecv, 5, PointToPoint<trace_imrecv>)

// Requests.
COLLBENCH_WRAP(Wait, wait, 2, PointToPoint<trace_wait>)
COLLBENCH_WRAP(Test, test, 3, PointToPoint<trace_test>)
COLLBENCH_WRAP(Waitall, waitall, 3, PointToPoint<trace_waitall>)
COLLBENCH_WRAP(Testall, testall, 4, PointToPoint<trace_testall>)
COLLBENCH_WRAP(Waitany, waitany, 4, PointToPoint<trace_waitany>)
COLLBENCH_WRAP(Testany, testany, 5, PointToPoint<trace_testany>)
COLLBENCH_WRAP(Waitsome, waitsome, 5, PointToPoint<trace_waitsome>)
COLLBENCH_WRAP(Testsome, testsome, 5, PointToPoint<trace_waitsome>)
COLLBENCH_WRAP(Request_get_status, request_get_status, 3, PointToPoint<trace_request_get_status>)
COLLBENCH_WRAP(Start, start, 1, PointToPoint<trace_start>)
COLLBENCH_WRAP(Startall, startall, 2, PointToPoint<trace_startall>)
COLLBENCH_WRAP(Request_free, request_free, 1, PointToPoint<trace_request_free>)

// Communicators.
COLLBENCH_WRAP(Comm_dup, comm_dup, 2, MakesCommunicator)
COLLBENCH_WRAP(Comm_dup_with_info, comm_dup_with_info, 3, MakesCommunicator)
COLLBENCH_WRAP(Comm_create, comm_create, 3, MakesCommunicator)
COLLBENCH_WRAP(Comm_split, comm_split, 4, MakesCommunicator)
COLLBENCH_WRAP(Comm_split_type, comm_split_type, 5, MakesCommunicator)
COLLBENCH_WRAP(Cart_create, cart_create, 6, MakesCommunicator)
COLLBENCH_WRAP(Cart_sub, cart_sub, 3, MakesCommunicator)
COLLBENCH_WRAP(Graph_create, graph_create, 6, MakesCommunicator)
COLLBENCH_WRAP(Dist_graph_create, dist_graph_create, 9, MakesCommunicator)
COLLBENCH_WRAP(Dist_graph_create_adjacent, dist_graph_create_adjacent, 10, MakesCommunicator)
COLLBENCH_WRAP(Comm_create_group, comm_create_group, 4, Traced<trace_comm_create_group>)
COLLBENCH_WRAP(Intercomm_merge, intercomm_merge, 3, Traced<trace_intercomm_merge>)
COLLBENCH_WRAP(Comm_idup, comm_idup, 3, StartsDuplication)
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
COLLBENCH_WRAP(Comm_idup_with_info, comm_idup_with_info, 4, StartsDuplication)
#endif
COLLBENCH_WRAP(Comm_free, comm_free, 1, FreesCommunicator<trace_comm_free>)
COLLBENCH_WRAP(Comm_disconnect, comm_disconnect, 1, FreesCommunicator<trace_comm_disconnect>)

// The rest communicate or wait in ways that no model covers.

// Non-blocking collectives, which the report counts. mpi4py calls the form with 64-bit counts where
// there is one.
#if MPI_VERSION >= 4
#define COLLBENCH_WRAP_NONBLOCKING(name, collective, count)                   \
  COLLBENCH_WRAP(name, i##collective, count, Counted<Collective::collective>) \
  COLLBENCH_WRAP_C(name##_c, count, Counted<Collective::collective>)
#else
#define COLLBENCH_WRAP_NONBLOCKING(name, collective, count) \
  COLLBENCH_WRAP(name, i##collective, count, Counted<Collective::collective>)
#endif
COLLBENCH_WRAP(Ibarrier, ibarrier, 2, Counted<Collective::barrier>)
COLLBENCH_WRAP_NONBLOCKING(Ibcast, bcast, 6)
COLLBENCH_WRAP_NONBLOCKING(Igather, gather, 9)
COLLBENCH_WRAP_NONBLOCKING(Igatherv, gatherv, 10)
COLLBENCH_WRAP_NONBLOCKING(Iscatter, scatter, 9)
COLLBENCH_WRAP_NONBLOCKING(Iscatterv, scatterv, 10)
COLLBENCH_WRAP_NONBLOCKING(Iallgather, allgather, 8)
COLLBENCH_WRAP_NONBLOCKING(Iallgatherv, allgatherv, 9)
COLLBENCH_WRAP_NONBLOCKING(Ialltoall, alltoall, 8)
COLLBENCH_WRAP_NONBLOCKING(Ialltoallv, alltoallv, 10)
COLLBENCH_WRAP_NONBLOCKING(Ialltoallw, alltoallw, 10)
COLLBENCH_WRAP_NONBLOCKING(Ireduce, reduce, 8)
COLLBENCH_WRAP_NONBLOCKING(Iallreduce, allreduce, 7)
COLLBENCH_WRAP_NONBLOCKING(Ireduce_scatter, reduce_scatter, 7)
COLLBENCH_WRAP_NONBLOCKING(Ireduce_scatter_block, reduce_scatter_block, 7)
COLLBENCH_WRAP_NONBLOCKING(Iscan, scan, 7)
COLLBENCH_WRAP_NONBLOCKING(Iexscan, exscan, 7)

// Non-blocking neighbourhood collectives.
COLLBENCH_WRAP_NONBLOCKING(Ineighbor_allgather, neighbor_allgather, 8)
COLLBENCH_WRAP_NONBLOCKING(Ineighbor_allgatherv, neighbor_allgatherv, 9)
COLLBENCH_WRAP_NONBLOCKING(Ineighbor_alltoall, neighbor_alltoall, 8)
COLLBENCH_WRAP_NONBLOCKING(Ineighbor_alltoallv, neighbor_alltoallv, 10)
COLLBENCH_WRAP_NONBLOCKING(Ineighbor_alltoallw, neighbor_alltoallw, 10)

// One-sided communication.
COLLBENCH_WRAP(Put, put, 8, Unmodelled)
COLLBENCH_WRAP(Get, get, 8, Unmodelled)
COLLBENCH_WRAP(Accumulate, accumulate, 9, Unmodelled)
COLLBENCH_WRAP(Get_accumulate, get_accumulate, 12, Unmodelled)
COLLBENCH_WRAP(Fetch_and_op, fetch_and_op, 7, Unmodelled)
COLLBENCH_WRAP(Compare_and_swap, compare_and_swap, 7, Unmodelled)
COLLBENCH_WRAP(Rput, rput, 9, Unmodelled)
COLLBENCH_WRAP(Rget, rget, 9, Unmodelled)
COLLBENCH_WRAP(Raccumulate, raccumulate, 10, Unmodelled)
COLLBENCH_WRAP(Rget_accumulate, rget_accumulate, 13, Unmodelled)
COLLBENCH_WRAP(Win_create, win_create, 6, Unmodelled)
COLLBENCH_WRAP(Win_create_dynamic, win_create_dynamic, 3, Unmodelled)
COLLBENCH_WRAP(Win_allocate, win_allocate, 6, Unmodelled)
COLLBENCH_WRAP_FORTRAN(Win_allocate, win_allocate_cptr, 6, 0, Unmodelled)
COLLBENCH_WRAP(Win_allocate_shared, win_allocate_shared, 6, Unmodelled)
COLLBENCH_WRAP_FORTRAN(Win_allocate_shared, win_allocate_shared_cptr, 6, 0, Unmodelled)
COLLBENCH_WRAP(Win_free, win_free, 1, Unmodelled)
COLLBENCH_WRAP(Win_fence, win_fence, 2, Unmodelled)
COLLBENCH_WRAP(Win_post, win_post, 3, Unmodelled)
COLLBENCH_WRAP(Win_start, win_start, 3, Unmodelled)
COLLBENCH_WRAP(Win_complete, win_complete, 1, Unmodelled)
COLLBENCH_WRAP(Win_wait, win_wait, 1, Unmodelled)
COLLBENCH_WRAP(Win_test, win_test, 2, Unmodelled)
COLLBENCH_WRAP(Win_lock, win_lock, 4, Unmodelled)
COLLBENCH_WRAP(Win_unlock, win_unlock, 2, Unmodelled)
COLLBENCH_WRAP(Win_lock_all, win_lock_all, 2, Unmodelled)
COLLBENCH_WRAP(Win_unlock_all, win_unlock_all, 1, Unmodelled)
COLLBENCH_WRAP(Win_flush, win_flush, 2, Unmodelled)
COLLBENCH_WRAP(Win_flush_all, win_flush_all, 1, Unmodelled)
COLLBENCH_WRAP(Win_flush_local, win_flush_local, 2, Unmodelled)
COLLBENCH_WRAP(Win_flush_local_all, win_flush_local_all, 1, Unmodelled)
COLLBENCH_WRAP(Win_sync, win_sync, 1, Unmodelled)

// Files.
COLLBENCH_WRAP_WITH_STRINGS(File_open, file_open, 5, 1, Unmodelled)
COLLBENCH_WRAP(File_close, file_close, 1, Unmodelled)
COLLBENCH_WRAP_WITH_STRINGS(File_delete, file_delete, 2, 1, Unmodelled)
COLLBENCH_WRAP(File_sync, file_sync, 1, Unmodelled)
COLLBENCH_WRAP(File_set_size, file_set_size, 2, Unmodelled)
COLLBENCH_WRAP(File_preallocate, file_preallocate, 2, Unmodelled)
COLLBENCH_WRAP_WITH_STRINGS(File_set_view, file_set_view, 6, 1, Unmodelled)
COLLBENCH_WRAP(File_set_info, file_set_info, 2, Unmodelled)
COLLBENCH_WRAP(File_set_atomicity, file_set_atomicity, 2, Unmodelled)
COLLBENCH_WRAP(File_seek_shared, file_seek_shared, 3, Unmodelled)
COLLBENCH_WRAP(File_read, file_read, 5, Unmodelled)
COLLBENCH_WRAP(File_read_at, file_read_at, 6, Unmodelled)
COLLBENCH_WRAP(File_read_all, file_read_all, 5, Unmodelled)
COLLBENCH_WRAP(File_read_at_all, file_read_at_all, 6, Unmodelled)
COLLBENCH_WRAP(File_read_shared, file_read_shared, 5, Unmodelled)
COLLBENCH_WRAP(File_read_ordered, file_read_ordered, 5, Unmodelled)
COLLBENCH_WRAP(File_iread, file_iread, 5, Unmodelled)
COLLBENCH_WRAP(File_iread_at, file_iread_at, 6, Unmodelled)
COLLBENCH_WRAP(File_iread_all, file_iread_all, 5, Unmodelled)
COLLBENCH_WRAP(File_iread_at_all, file_iread_at_all, 6, Unmodelled)
COLLBENCH_WRAP(File_iread_shared, file_iread_shared, 5, Unmodelled)
COLLBENCH_WRAP(File_read_all_begin, file_read_all_begin, 4, Unmodelled)
COLLBENCH_WRAP(File_read_all_end, file_read_all_end, 3, Unmodelled)
COLLBENCH_WRAP(File_read_at_all_begin, file_read_at_all_begin, 5, Unmodelled)
COLLBENCH_WRAP(File_read_at_all_end, file_read_at_all_end, 3, Unmodelled)
COLLBENCH_WRAP(File_read_ordered_begin, file_read_ordered_begin, 4, Unmodelled)
COLLBENCH_WRAP(File_read_ordered_end, file_read_ordered_end, 3, Unmodelled)
COLLBENCH_WRAP(File_write, file_write, 5, Unmodelled)
COLLBENCH_WRAP(File_write_at, file_write_at, 6, Unmodelled)
COLLBENCH_WRAP(File_write_all, file_write_all, 5, Unmodelled)
COLLBENCH_WRAP(File_write_at_all, file_write_at_all, 6, Unmodelled)
COLLBENCH_WRAP(File_write_shared, file_write_shared, 5, Unmodelled)
COLLBENCH_WRAP(File_write_ordered, file_write_ordered, 5, Unmodelled)
COLLBENCH_WRAP(File_iwrite, file_iwrite, 5, Unmodelled)
COLLBENCH_WRAP(File_iwrite_at, file_iwrite_at, 6, Unmodelled)
COLLBENCH_WRAP(File_iwrite_all, file_iwrite_all, 5, Unmodelled)
COLLBENCH_WRAP(File_iwrite_at_all, file_iwrite_at_all, 6, Unmodelled)
COLLBENCH_WRAP(File_iwrite_shared, file_iwrite_shared, 5, Unmodelled)
COLLBENCH_WRAP(File_write_all_begin, file_write_all_begin, 4, Unmodelled)
COLLBENCH_WRAP(File_write_all_end, file_write_all_end, 3, Unmodelled)
COLLBENCH_WRAP(File_write_at_all_begin, file_write_at_all_begin, 5, Unmodelled)
COLLBENCH_WRAP(File_write_at_all_end, file_write_at_all_end, 3, Unmodelled)
COLLBENCH_WRAP(File_write_ordered_begin, file_write_ordered_begin, 4, Unmodelled)
COLLBENCH_WRAP(File_write_ordered_end, file_write_ordered_end, 3, Unmodelled)

// Other groups and jobs.
COLLBENCH_WRAP(Intercomm_create, intercomm_create, 6, Unmodelled)
COLLBENCH_WRAP_WITH_STRINGS(Comm_spawn, comm_spawn, 8, 2, Unmodelled)
COLLBENCH_WRAP_WITH_STRINGS(Comm_spawn_multiple, comm_spawn_multiple, 9, 2, Unmodelled)
COLLBENCH_WRAP_WITH_STRINGS(Comm_accept, comm_accept, 5, 1, Unmodelled)
COLLBENCH_WRAP_WITH_STRINGS(Comm_connect, comm_connect, 5, 1, Unmodelled)
COLLBENCH_WRAP(Comm_join, comm_join, 2, Unmodelled)

// It waits for buffered messages.
COLLBENCH_WRAP(Buffer_detach, buffer_detach, 2, Unmodelled)

}  // namespace collbench::preload

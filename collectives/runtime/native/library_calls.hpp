#pragma once

#include "collectives/runtime/native/arguments.hpp"

// Open MPI 4 has persistent collectives only as an extension.
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#endif

// The MPI library's own call for each collective.
namespace collbench {

// Null for what is no single MPI call, or what this MPI library lacks.
struct LibraryCall {
  Collective collective;
  int (*blocking)(const Arguments&) = nullptr;
  int (*nonblocking)(const Arguments&, MPI_Request*) = nullptr;
  int (*persistent)(const Arguments&, MPI_Request*) = nullptr;
};

// clang-format off
#if MPI_VERSION >= 4 || (defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5)
#define COLLBENCH_PERSISTENT(Name, ...) [](const Arguments& a, MPI_Request* request) { \
    return PMPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, request); }
#elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
#define COLLBENCH_PERSISTENT(Name, ...) [](const Arguments& a, MPI_Request* request) { \
    return PMPIX_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, request); }
#else
#define COLLBENCH_PERSISTENT(Name, ...) nullptr
#endif

#define COLLBENCH_CALL(name, Name, ...) {Collective::name,                                         \
    [](const Arguments& a) { return PMPI_##Name(__VA_ARGS__); },                                   \
    [](const Arguments& a, MPI_Request* request) { return PMPI_I##name(__VA_ARGS__, request); },   \
    COLLBENCH_PERSISTENT(Name, __VA_ARGS__)}

#define COLLBENCH_SEND a.send.buffer, a.send.count, a.send.type
#define COLLBENCH_RECEIVE a.output(), a.receive.count, a.receive.type
#define COLLBENCH_SEND_V a.send.buffer, a.send.counts, a.send.displacements, a.send.type
#define COLLBENCH_RECEIVE_V a.output(), a.receive.counts, a.receive.displacements, a.receive.type
#define COLLBENCH_REDUCE a.send.buffer, a.output(), a.send.count, a.send.type, a.op

inline constexpr auto library_calls = std::to_array<LibraryCall>({
    COLLBENCH_CALL(bcast, Bcast, COLLBENCH_RECEIVE, a.root, a.comm),
    COLLBENCH_CALL(gather, Gather, COLLBENCH_SEND, COLLBENCH_RECEIVE, a.root, a.comm),
    COLLBENCH_CALL(gatherv, Gatherv, COLLBENCH_SEND, COLLBENCH_RECEIVE_V, a.root, a.comm),
    COLLBENCH_CALL(reduce, Reduce, COLLBENCH_REDUCE, a.root, a.comm),
    COLLBENCH_CALL(allreduce, Allreduce, COLLBENCH_REDUCE, a.comm),
    COLLBENCH_CALL(alltoallv, Alltoallv, COLLBENCH_SEND_V, COLLBENCH_RECEIVE_V, a.comm),
    COLLBENCH_CALL(barrier, Barrier, a.comm),
    COLLBENCH_CALL(scatter, Scatter, COLLBENCH_SEND, COLLBENCH_RECEIVE, a.root, a.comm),
    COLLBENCH_CALL(allgather, Allgather, COLLBENCH_SEND, COLLBENCH_RECEIVE, a.comm),
    COLLBENCH_CALL(alltoall, Alltoall, COLLBENCH_SEND, COLLBENCH_RECEIVE, a.comm),
    {Collective::pingpong},
    {Collective::overlap},
    COLLBENCH_CALL(scan, Scan, COLLBENCH_REDUCE, a.comm),
    COLLBENCH_CALL(exscan, Exscan, COLLBENCH_REDUCE, a.comm),
    COLLBENCH_CALL(scatterv, Scatterv, COLLBENCH_SEND_V, COLLBENCH_RECEIVE, a.root, a.comm),
    COLLBENCH_CALL(allgatherv, Allgatherv, COLLBENCH_SEND, COLLBENCH_RECEIVE_V, a.comm),
    COLLBENCH_CALL(alltoallw, Alltoallw,
                   a.send.buffer, a.send.counts, a.send.displacements, a.send.types,
                   a.output(), a.receive.counts, a.receive.displacements, a.receive.types, a.comm),
    COLLBENCH_CALL(reduce_scatter, Reduce_scatter,
                   a.send.buffer, a.output(), a.send.counts, a.send.type, a.op, a.comm),
    COLLBENCH_CALL(reduce_scatter_block, Reduce_scatter_block, COLLBENCH_REDUCE, a.comm),
    COLLBENCH_CALL(neighbor_allgather, Neighbor_allgather,
                   COLLBENCH_SEND, COLLBENCH_RECEIVE, a.comm),
    COLLBENCH_CALL(neighbor_allgatherv, Neighbor_allgatherv,
                   COLLBENCH_SEND, COLLBENCH_RECEIVE_V, a.comm),
    COLLBENCH_CALL(neighbor_alltoall, Neighbor_alltoall, COLLBENCH_SEND, COLLBENCH_RECEIVE, a.comm),
    COLLBENCH_CALL(neighbor_alltoallv, Neighbor_alltoallv,
                   COLLBENCH_SEND_V, COLLBENCH_RECEIVE_V, a.comm),
    COLLBENCH_CALL(neighbor_alltoallw, Neighbor_alltoallw,
                   a.send.buffer, a.send.counts, a.send.wide_displacements, a.send.types,
                   a.output(), a.receive.counts, a.receive.wide_displacements, a.receive.types,
                   a.comm),
    {Collective::bandwidth},
    {Collective::bibandwidth},
});
// clang-format on
static_assert(has_row_for_each_collective(library_calls));

#undef COLLBENCH_PERSISTENT
#undef COLLBENCH_CALL
#undef COLLBENCH_SEND
#undef COLLBENCH_RECEIVE
#undef COLLBENCH_SEND_V
#undef COLLBENCH_RECEIVE_V
#undef COLLBENCH_REDUCE

constexpr const LibraryCall& library_call_of(Collective collective) {
  return library_calls[static_cast<std::size_t>(collective)];
}

[[gnu::always_inline]] inline int call_library(const Arguments& call) {
  return library_call_of(call.collective).blocking(call);
}

}  // namespace collbench

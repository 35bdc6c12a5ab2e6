#pragma once

#include "collectives/runtime/native/arguments.hpp"

// The MPI library's own call for each collective.
namespace collbench {

struct LibraryCall {
  Collective collective;
  // Null for what is no single MPI call.
  int (*blocking)(const Arguments&);
};

// clang-format off
inline constexpr auto library_calls = std::to_array<LibraryCall>({
    {Collective::bcast, [](const Arguments& a) {
       return PMPI_Bcast(a.output(), a.receive.count, a.receive.type, a.root, a.comm); }},
    {Collective::gather, [](const Arguments& a) {
       return PMPI_Gather(a.send.buffer, a.send.count, a.send.type,
                          a.output(), a.receive.count, a.receive.type, a.root, a.comm); }},
    {Collective::gatherv, [](const Arguments& a) {
       return PMPI_Gatherv(a.send.buffer, a.send.count, a.send.type, a.output(), a.receive.counts,
                           a.receive.displacements, a.receive.type, a.root, a.comm); }},
    {Collective::reduce, [](const Arguments& a) {
       return PMPI_Reduce(a.send.buffer, a.output(), a.send.count, a.send.type, a.op, a.root,
                          a.comm); }},
    {Collective::allreduce, [](const Arguments& a) {
       return PMPI_Allreduce(a.send.buffer, a.output(), a.send.count, a.send.type, a.op, a.comm); }},
    {Collective::alltoallv, [](const Arguments& a) {
       return PMPI_Alltoallv(a.send.buffer, a.send.counts, a.send.displacements, a.send.type,
                             a.output(), a.receive.counts, a.receive.displacements, a.receive.type,
                             a.comm); }},
    {Collective::barrier, [](const Arguments& a) { return PMPI_Barrier(a.comm); }},
    {Collective::scatter, [](const Arguments& a) {
       return PMPI_Scatter(a.send.buffer, a.send.count, a.send.type,
                           a.output(), a.receive.count, a.receive.type, a.root, a.comm); }},
    {Collective::allgather, [](const Arguments& a) {
       return PMPI_Allgather(a.send.buffer, a.send.count, a.send.type,
                             a.output(), a.receive.count, a.receive.type, a.comm); }},
    {Collective::alltoall, [](const Arguments& a) {
       return PMPI_Alltoall(a.send.buffer, a.send.count, a.send.type,
                            a.output(), a.receive.count, a.receive.type, a.comm); }},
    {Collective::pingpong, nullptr},
    {Collective::overlap, nullptr},
    {Collective::scan, [](const Arguments& a) {
       return PMPI_Scan(a.send.buffer, a.output(), a.send.count, a.send.type, a.op, a.comm); }},
});
// clang-format on
static_assert(has_row_for_each_collective(library_calls));

[[gnu::always_inline]] inline int call_library(const Arguments& call) {
  return library_calls[static_cast<std::size_t>(call.collective)].blocking(call);
}

}  // namespace collbench

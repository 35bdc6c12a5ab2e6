#include "calls.hpp"

#include <algorithm>

namespace application {
namespace {

constexpr CallSpec specs[] = {
    {.name = "bcast",
     .from_root_only = true,
     .call =
         [](bool direct, Buffers& b) {
           (direct ? PMPI_Bcast : MPI_Bcast)(b.received.data.data(), b.count, MPI_DOUBLE, 0,
                                             b.comm);
         }},
    {.name = "gather",
     .to_root_only = true,
     .call =
         [](bool direct, Buffers& b) {
           (direct ? PMPI_Gather : MPI_Gather)(b.sent.data.data(), b.count, MPI_DOUBLE,
                                               b.received.data.data(), b.count, MPI_DOUBLE, 0,
                                               b.comm);
         }},
    {.name = "gatherv",
     .to_root_only = true,
     .small_blocks = SmallBlocks::senders,
     .call =
         [](bool direct, Buffers& b) {
           (direct ? PMPI_Gatherv : MPI_Gatherv)(b.sent.data.data(), b.sent.counts[0], MPI_DOUBLE,
                                                 b.received.data.data(), b.received.counts.data(),
                                                 b.received.starts.data(), MPI_DOUBLE, 0, b.comm);
         }},
    {.name = "scatter",
     .from_root_only = true,
     .has_block_per_receiver = true,
     .call =
         [](bool direct, Buffers& b) {
           (direct ? PMPI_Scatter : MPI_Scatter)(b.sent.data.data(), b.count, MPI_DOUBLE,
                                                 b.received.data.data(), b.count, MPI_DOUBLE, 0,
                                                 b.comm);
         }},
    {.name = "scatterv",
     .from_root_only = true,
     .has_block_per_receiver = true,
     .small_blocks = SmallBlocks::receivers,
     .call =
         [](bool direct, Buffers& b) {
           (direct ? PMPI_Scatterv : MPI_Scatterv)(
               b.sent.data.data(), b.sent.counts.data(), b.sent.starts.data(), MPI_DOUBLE,
               b.received.data.data(), b.received.counts[0], MPI_DOUBLE, 0, b.comm);
         }},
    {.name = "allgather",
     .call =
         [](bool direct, Buffers& b) {
           (direct ? PMPI_Allgather : MPI_Allgather)(b.sent.data.data(), b.count, MPI_DOUBLE,
                                                     b.received.data.data(), b.count, MPI_DOUBLE,
                                                     b.comm);
         }},
    {.name = "allgatherv",
     .small_blocks = SmallBlocks::senders,
     .call =
         [](bool direct, Buffers& b) {
           (direct ? PMPI_Allgatherv : MPI_Allgatherv)(
               b.sent.data.data(), b.sent.counts[0], MPI_DOUBLE, b.received.data.data(),
               b.received.counts.data(), b.received.starts.data(), MPI_DOUBLE, b.comm);
         }},
    {.name = "alltoall",
     .has_block_per_receiver = true,
     .call =
         [](bool direct, Buffers& b) {
           (direct ? PMPI_Alltoall : MPI_Alltoall)(b.sent.data.data(), b.count, MPI_DOUBLE,
                                                   b.received.data.data(), b.count, MPI_DOUBLE,
                                                   b.comm);
         }},
    {.name = "alltoallv",
     .has_block_per_receiver = true,
     .small_blocks = SmallBlocks::receivers,
     .call =
         [](bool direct, Buffers& b) {
           (direct ? PMPI_Alltoallv : MPI_Alltoallv)(
               b.sent.data.data(), b.sent.counts.data(), b.sent.starts.data(), MPI_DOUBLE,
               b.received.data.data(), b.received.counts.data(), b.received.starts.data(),
               MPI_DOUBLE, b.comm);
         }},
    {.name = "reduce",
     .to_root_only = true,
     .sums = true,
     .call =
         [](bool direct, Buffers& b) {
           (direct ? PMPI_Reduce : MPI_Reduce)(b.sent.data.data(), b.received.data.data(), b.count,
                                               MPI_DOUBLE, MPI_SUM, 0, b.comm);
         }},
    {.name = "allreduce",
     .sums = true,
     .call =
         [](bool direct, Buffers& b) {
           (direct ? PMPI_Allreduce : MPI_Allreduce)(b.sent.data.data(), b.received.data.data(),
                                                     b.count, MPI_DOUBLE, MPI_SUM, b.comm);
         }},
    {.name = "reduce_scatter",
     .has_block_per_receiver = true,
     .sums = true,
     .small_blocks = SmallBlocks::receivers,
     .call =
         [](bool direct, Buffers& b) {
           (direct ? PMPI_Reduce_scatter : MPI_Reduce_scatter)(
               b.sent.data.data(), b.received.data.data(), b.sent.counts.data(), MPI_DOUBLE,
               MPI_SUM, b.comm);
         }},
    {.name = "reduce_scatter_block",
     .has_block_per_receiver = true,
     .sums = true,
     .call =
         [](bool direct, Buffers& b) {
           (direct ? PMPI_Reduce_scatter_block : MPI_Reduce_scatter_block)(
               b.sent.data.data(), b.received.data.data(), b.count, MPI_DOUBLE, MPI_SUM, b.comm);
         }},
};

}  // namespace

const CallSpec* find_call(std::string_view name) {
  const CallSpec* const found = std::ranges::find(specs, name, &CallSpec::name);
  return found == std::end(specs) ? nullptr : found;
}

}  // namespace application

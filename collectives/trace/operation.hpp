#pragma once

#include <algorithm>
#include <optional>

#include "collectives/schedule/collective.hpp"

// The collective calls that a trace can hold, and how they relate to collbench's own collectives.
namespace collbench::trace {

// The numbers are part of the file format.
enum class Operation : std::uint8_t {
  barrier,
  bcast,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,  // MPI_Alltoallw too
  reduce,
  allreduce,
  reduce_scatter,  // MPI_Reduce_scatter_block too
  scan,
  exscan,
  new_communicator,  // MPI_Comm_dup, MPI_Comm_split and the like, on the parent
};

struct OperationSpec {
  Operation operation;
  // Its word in the file. Where collbench has the collective, the same name.
  std::string_view name;
  Collective replayed_as;
};

inline constexpr auto operation_specs = std::to_array<OperationSpec>({
    {Operation::barrier, "barrier", Collective::barrier},
    {Operation::bcast, "bcast", Collective::bcast},
    {Operation::gather, "gather", Collective::gather},
    {Operation::gatherv, "gatherv", Collective::gatherv},
    {Operation::scatter, "scatter", Collective::scatter},
    {Operation::scatterv, "scatterv", Collective::alltoallv},
    {Operation::allgather, "allgather", Collective::allgather},
    {Operation::allgatherv, "allgatherv", Collective::alltoallv},
    {Operation::alltoall, "alltoall", Collective::alltoall},
    {Operation::alltoallv, "alltoallv", Collective::alltoallv},
    {Operation::reduce, "reduce", Collective::reduce},
    {Operation::allreduce, "allreduce", Collective::allreduce},
    {Operation::reduce_scatter, "reduce_scatter", Collective::alltoallv},
    {Operation::scan, "scan", Collective::allreduce},
    {Operation::exscan, "exscan", Collective::allreduce},
    {Operation::new_communicator, "new_communicator", Collective::allreduce},
});

constexpr const OperationSpec& spec_of(Operation operation) {
  return operation_specs[static_cast<std::size_t>(operation)];
}
static_assert(std::ranges::all_of(operation_specs, [](const OperationSpec& row) {
  return &spec_of(row.operation) == &row;
}));

constexpr std::optional<Operation> operation_named(std::string_view name) {
  const auto row = std::ranges::find(operation_specs, name, &OperationSpec::name);
  return row != operation_specs.end() ? std::optional{row->operation} : std::nullopt;
}

// Nothing for a collective that is no MPI call, such as pingpong.
constexpr std::optional<Operation> operation_of(Collective collective) {
  const CollectiveSpec& spec = collbench::spec_of(collective);
  if (spec.sources == Sources::all && spec.input == Input::block_per_receiver) {
    if (combines(collective)) {
      return Operation::reduce_scatter;
    }
    return has_traffic(collective) ? Operation::alltoallv : Operation::alltoall;
  }
  return operation_named(spec.name);
}

inline std::string name_of(Operation operation) {
  return std::string{spec_of(operation).name};
}

}  // namespace collbench::trace

#include "collectives/trace/record/collective_lines.hpp"

#include <algorithm>

namespace collbench::preload {
namespace {

using trace::Operation;

std::string_view word_of(Operation operation) {
  return trace::operation_names[static_cast<int>(operation)];
}

Bytes own_block(const Side& side, MPI_Comm comm) {
  if (side.counts == nullptr) {
    return bytes_of(side.count, side.type);
  }
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return bytes_of(side.counts[rank], side.type);
}

const char* function_name(Collective collective) {
  switch (collective) {
    case Collective::bcast:
      return "MPI_Bcast";
    case Collective::gather:
      return "MPI_Gather";
    case Collective::gatherv:
      return "MPI_Gatherv";
    case Collective::reduce:
      return "MPI_Reduce";
    case Collective::allreduce:
      return "MPI_Allreduce";
    default:
      return "MPI_Alltoallv";
  }
}

void describe_served(Record& record, const Arguments& call) {
  const auto& [collective, send, receive, op, root, comm] = call;
  switch (collective) {
    case Collective::bcast:
      return record_block(record, Operation::bcast, receive, receive, root, comm);
    case Collective::gather:
      return record_block(record, Operation::gather, send, receive, root, comm);
    case Collective::gatherv:
      return record_block(record, Operation::gatherv, send, receive, root, comm);
    case Collective::reduce:
      return record_reduction(record, Operation::reduce, send, op, root, comm);
    case Collective::allreduce:
      return record_reduction(record, Operation::allreduce, send, op, 0, comm);
    default:
      return record_row(record, call.in_place() ? receive : send, nullptr, comm);
  }
}

}  // namespace

void record_block(Record& record, Operation operation, const Side& own, const Side& all, int root,
                  MPI_Comm comm) {
  const int number = record.number_of(comm);
  if (number != trace::no_communicator) {
    const Bytes bytes = own_block(own.buffer == MPI_IN_PLACE ? all : own, comm);
    record.line(word_of(operation), number, root, bytes, 1, 1);
  }
}

void record_reduction(Record& record, Operation operation, const Side& own, MPI_Op op, int root,
                      MPI_Comm comm) {
  const int number = record.number_of(comm);
  if (number != trace::no_communicator) {
    int commutative = 1;
    PMPI_Op_commutative(op, &commutative);
    record.line(word_of(operation), number, root, own_block(own, comm),
                std::max<Bytes>(bytes_of(1, own.type), 1), commutative != 0);
  }
}

void record_row(Record& record, const Side& sent, const MPI_Datatype* types, MPI_Comm comm) {
  const int number = record.number_of(comm);
  if (number == trace::no_communicator) {
    return;
  }
  record.line(word_of(Operation::alltoallv), number, 0, 0, 1, 1);
  int size = 0;
  PMPI_Comm_size(comm, &size);
  for (int peer = 0; peer < size; ++peer) {
    const int count = sent.counts[peer];
    const Bytes bytes = count > 0 ? bytes_of(count, types != nullptr ? types[peer] : sent.type) : 0;
    if (bytes > 0) {
      record.add(peer);
      record.add(bytes);
    }
  }
}

int record_served(const Arguments& call, int (*make)(const Arguments&)) {
  return record_call(
      function_name(call.collective), [&] { return make(call); },
      [&](Record& record) { describe_served(record, call); });
}

}  // namespace collbench::preload

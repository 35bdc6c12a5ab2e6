#include "collectives/trace/record/collective_lines.hpp"

#include <algorithm>

namespace collbench::trace {
namespace {

Bytes own_block(const Side& side, MPI_Comm comm) {
  if (side.counts == nullptr) {
    return bytes_of(side.count, side.type);
  }
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return bytes_of(side.counts[rank], side.type);
}

}  // namespace

void record_block(Record& record, Operation operation, const Side& own, const Side& all, int root,
                  MPI_Comm comm) {
  const int number = record.number_of(comm);
  if (number != no_communicator) {
    const Bytes bytes = own_block(own.buffer == MPI_IN_PLACE ? all : own, comm);
    record.line(word_of(operation), number, root, bytes, 1, 1);
  }
}

void record_reduction(Record& record, Operation operation, const Side& own, MPI_Op op, int root,
                      MPI_Comm comm) {
  const int number = record.number_of(comm);
  if (number != no_communicator) {
    int commutative = 1;
    PMPI_Op_commutative(op, &commutative);
    record.line(word_of(operation), number, root, own_block(own, comm),
                std::max<Bytes>(bytes_of(1, own.type), 1), commutative != 0);
  }
}

void record_row(Record& record, Operation operation, const Side& sent, MPI_Comm comm) {
  const int number = record.number_of(comm);
  if (number == no_communicator) {
    return;
  }
  record.line(word_of(operation), number, 0, 0, 1, 1);
  int size = 0;
  PMPI_Comm_size(comm, &size);
  for (int peer = 0; peer < size; ++peer) {
    const int count = sent.counts[peer];
    const Bytes bytes =
        count > 0 ? bytes_of(count, sent.types != nullptr ? sent.types[peer] : sent.type) : 0;
    if (bytes > 0) {
      record.add(peer);
      record.add(bytes);
    }
  }
}

}  // namespace collbench::trace

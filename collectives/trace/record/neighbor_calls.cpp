// The blocking neighbourhood collectives.
#include <vector>

#include "collectives/trace/record/calls.hpp"

namespace collbench::trace {
namespace {

// In the order of the send buffer's blocks. A grid's edge gives MPI_PROC_NULL.
std::vector<int> destinations_in(MPI_Comm comm) {
  int topology = MPI_UNDEFINED;
  int count = 0;
  std::vector<int> peers;
  PMPI_Topo_test(comm, &topology);
  if (topology == MPI_CART) {
    PMPI_Cartdim_get(comm, &count);
    for (int dimension = 0; dimension < count; ++dimension) {
      int before = MPI_PROC_NULL;
      int after = MPI_PROC_NULL;
      PMPI_Cart_shift(comm, dimension, 1, &before, &after);
      peers.insert(peers.end(), {before, after});
    }
  } else if (topology == MPI_GRAPH) {
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Graph_neighbors_count(comm, rank, &count);
    // MPI refuses a null list even if it is empty.
    peers.resize(count + 1);
    PMPI_Graph_neighbors(comm, rank, count, peers.data());
    peers.pop_back();
  } else if (topology == MPI_DIST_GRAPH) {
    int source_count = 0;
    int is_weighted = 0;
    PMPI_Dist_graph_neighbors_count(comm, &source_count, &count, &is_weighted);
    std::vector<int> sources(source_count + 1);
    std::vector<int> source_weights(source_count + 1);
    std::vector<int> weights(count + 1);
    peers.resize(count + 1);
    PMPI_Dist_graph_neighbors(comm, source_count, sources.data(), source_weights.data(), count,
                              peers.data(), weights.data());
    peers.pop_back();
  }
  return peers;
}

template <class SizeOfBlock>
int record_neighbors(const PendingCall& call, Collective collective, MPI_Comm comm,
                     SizeOfBlock size_of_block) {
  return record_call(call, [&](Record& record) {
    const int number = record.number_of(comm);
    if (number == no_communicator) {
      return;
    }
    record.line(word_of(collective), number, 0, 0, 1, 1);
    const std::vector<int> peers = destinations_in(comm);
    for (int block = 0; block < std::ssize(peers); ++block) {
      if (const Bytes bytes = peers[block] == MPI_PROC_NULL ? 0 : size_of_block(block); bytes > 0) {
        record.add(peers[block]);
        record.add(bytes);
      }
    }
  });
}

}  // namespace

int trace_neighbors(const PendingCall& call, Collective collective, Unused /*input*/, int count,
                    MPI_Datatype type, Unused /*output*/, Unused /*received*/,
                    Unused /*received_type*/, MPI_Comm comm) {
  return record_neighbors(call, collective, comm, [&](int) { return bytes_of(count, type); });
}

int trace_neighbor_allgatherv(const PendingCall& call, Unused /*input*/, int count,
                              MPI_Datatype type, Unused /*output*/, Unused /*received*/,
                              Unused /*places*/, Unused /*received_type*/, MPI_Comm comm) {
  return trace_neighbors(call, Collective::neighbor_allgatherv, {}, count, type, {}, {}, {}, comm);
}

int trace_neighbor_alltoallv(const PendingCall& call, Unused /*input*/, const int* counts,
                             Unused /*origins*/, MPI_Datatype type, Unused /*output*/,
                             Unused /*received*/, Unused /*places*/, Unused /*received_type*/,
                             MPI_Comm comm) {
  return record_neighbors(call, Collective::neighbor_alltoallv, comm,
                          [&](int block) { return bytes_of(counts[block], type); });
}

int trace_neighbor_alltoallw(const PendingCall& call, Unused /*input*/, const int* counts,
                             Unused /*origins*/, Handles<MPI_Datatype> types, Unused /*output*/,
                             Unused /*received*/, Unused /*places*/, Unused /*received_types*/,
                             MPI_Comm comm) {
  return record_neighbors(call, Collective::neighbor_alltoallw, comm,
                          [&](int block) { return bytes_of(counts[block], types[block]); });
}

}  // namespace collbench::trace

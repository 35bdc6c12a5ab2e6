// The calls that make and free communicators.
//
// Ranks exchange nothing to name a new one. Its members all made it from the same parent and in the
// same order, so the reader finds it by its parent, its members and how many such came before.
#include <algorithm>
#include <numeric>

#include "collectives/preload/lifetime.hpp"
#include "collectives/preload/tracing/forwarding.hpp"
#include "collectives/runtime/mpi/communicator.hpp"
#include "collectives/trace/record/collective_lines.hpp"

namespace collbench::preload {
namespace {

// Nothing for an intercommunicator, or if a member belongs to another job.
std::vector<int> members_in_world(MPI_Comm comm) {
  int is_inter = 0;
  PMPI_Comm_test_inter(comm, &is_inter);
  if (is_inter != 0) {
    return {};
  }
  int size = 0;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  PMPI_Comm_size(comm, &size);
  PMPI_Comm_group(comm, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  std::vector<Rank> own(size);
  std::vector<Rank> members(size);
  std::iota(own.begin(), own.end(), 0);
  PMPI_Group_translate_ranks(group, size, own.data(), world, members.data());
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  return std::ranges::count(members, MPI_UNDEFINED) > 0 ? std::vector<Rank>{} : members;
}

// As triples of first rank, stride and length, so that a regular list is short on any machine.
void add_members(Record& record, const std::vector<Rank>& members) {
  for (std::size_t first = 0, end = 1; first < members.size(); first = end++) {
    const int stride = end < members.size() ? members[end] - members[first] : 1;
    while (end < members.size() && members[end] - members[end - 1] == stride) {
      ++end;
    }
    record.add(members[first]);
    record.add(stride);
    record.add(static_cast<std::int64_t>(end - first));
  }
}

// `alike` has the same members as `made`, which MPI_Comm_idup does not yet let us ask.
void declare(Record& record, MPI_Comm parent, MPI_Comm made, MPI_Comm alike, int tag = trace::any) {
  recorder->communicators.erase(made);
  const std::vector<Rank> members =
      made != MPI_COMM_NULL ? members_in_world(alike) : std::vector<Rank>{};
  if (members.empty()) {
    return;
  }
  const auto known = recorder->communicators.find(parent);
  const int from = known != recorder->communicators.end() ? known->second : trace::no_communicator;
  int rank = 0;
  PMPI_Comm_rank(alike, &rank);
  recorder->communicators[made] = ++recorder->last_communicator;
  record.line("communicator", recorder->last_communicator, from, tag, rank);
  add_members(record, members);
}

void made_by_all(Record& record, MPI_Comm parent, MPI_Comm made) {
  declare(record, parent, made, made);
  record_block(record, trace::Operation::new_communicator, {}, {}, 0, parent);
}

void made_otherwise(Record& record, MPI_Comm parent, MPI_Comm made, MPI_Comm alike,
                    int tag = trace::any) {
  declare(record, parent, made, alike, tag);
  record.unmodelled();
}

// Before the handle is free for another thread to be given.
void forget_communicator(const MPI_Comm* comm) {
  if (recorder != nullptr && comm != nullptr) {
    const std::lock_guard lock{recorder->mutex};
    recorder->communicators.erase(*comm);
  }
}

}  // namespace

extern "C" {

COLLBENCH_FORWARD(MPI_Comm_dup, 2, made_by_all(record, a0, *a1))
COLLBENCH_FORWARD(MPI_Comm_dup_with_info, 3, made_by_all(record, a0, *a2))
COLLBENCH_FORWARD(MPI_Comm_create, 3, made_by_all(record, a0, *a2))
COLLBENCH_FORWARD(MPI_Comm_split, 4, made_by_all(record, a0, *a3))
COLLBENCH_FORWARD(MPI_Comm_split_type, 5, made_by_all(record, a0, *a4))
COLLBENCH_FORWARD(MPI_Cart_create, 6, made_by_all(record, a0, *a5))
COLLBENCH_FORWARD(MPI_Cart_sub, 3, made_by_all(record, a0, *a2))
COLLBENCH_FORWARD(MPI_Graph_create, 6, made_by_all(record, a0, *a5))
COLLBENCH_FORWARD(MPI_Dist_graph_create, 9, made_by_all(record, a0, *a8))
COLLBENCH_FORWARD(MPI_Dist_graph_create_adjacent, 10, made_by_all(record, a0, *a9))

COLLBENCH_FORWARD(MPI_Comm_create_group, 4, made_otherwise(record, a0, *a3, *a3, a2))
COLLBENCH_FORWARD(MPI_Intercomm_merge, 3, made_otherwise(record, a0, *a2, *a2))

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm* made, MPI_Request* request) {
  note_nonblocking_duplication();
  return traced(
      __func__, [=] { return PMPI_Comm_idup(comm, made, request); },
      [=](Record& record) { made_otherwise(record, comm, *made, comm); });
}

int MPI_Comm_free(MPI_Comm* comm) {
  forget_communicator(comm);
  return free_communicator(comm, PMPI_Comm_free);
}

int MPI_Comm_disconnect(MPI_Comm* comm) {
  forget_communicator(comm);
  return traced(
      __func__, [=] { return free_communicator(comm, PMPI_Comm_disconnect); },
      [](Record& record) { record.unmodelled(); });
}

}  // extern "C"
}  // namespace collbench::preload

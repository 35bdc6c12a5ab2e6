// The calls that make and free communicators.
//
// Ranks exchange nothing to name a new one. Its members all made it from the same parent and in the
// same order, so the reader finds it by its parent, its members and how many such came before.
#include <algorithm>
#include <numeric>

#include "collectives/trace/record/calls.hpp"
#include "collectives/trace/record/collective_lines.hpp"

namespace collbench::trace {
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

// `same_members` has the same members as `made`, which MPI_Comm_idup does not yet let us ask.
void record_communicator(Record& record, MPI_Comm parent, MPI_Comm made, MPI_Comm same_members,
                         int tag = any) {
  recorder->communicators.erase(made);
  const std::vector<Rank> members =
      made != MPI_COMM_NULL ? members_in_world(same_members) : std::vector<Rank>{};
  if (members.empty()) {
    return;
  }
  const auto known = recorder->communicators.find(parent);
  const int from = known != recorder->communicators.end() ? known->second : no_communicator;
  int rank = 0;
  PMPI_Comm_rank(same_members, &rank);
  recorder->communicators[made] = ++recorder->last_communicator;
  record.line("communicator", recorder->last_communicator, from, tag, rank);
  add_members(record, members);
}

// Before the handle is free for another thread to be given.
void forget_communicator(Handles<MPI_Comm> comm) {
  if (comm) {
    const std::lock_guard lock{recorder->mutex};
    recorder->communicators.erase(*comm);
  }
}

}  // namespace

int trace_new_communicator(const PendingCall& call, MPI_Comm parent, Handles<MPI_Comm> made) {
  return record_call(call, [&](Record& record) {
    record_communicator(record, parent, *made, *made);
    record_block(record, new_communicator, {}, {}, 0, parent);
  });
}

int trace_comm_create_group(const PendingCall& call, MPI_Comm parent, Unused /*group*/, int tag,
                            Handles<MPI_Comm> made) {
  return record_call(call, [&](Record& record) {
    record_communicator(record, parent, *made, *made, tag);
    record.unmodelled();
  });
}

int trace_intercomm_merge(const PendingCall& call, MPI_Comm parent, Unused /*is_high*/,
                          Handles<MPI_Comm> made) {
  return record_call(call, [&](Record& record) {
    record_communicator(record, parent, *made, *made);
    record.unmodelled();
  });
}

int trace_comm_idup(const PendingCall& call, MPI_Comm parent, Handles<MPI_Comm> made) {
  return record_call(call, [&](Record& record) {
    record_communicator(record, parent, *made, parent);
    record.unmodelled();
  });
}

int trace_comm_free(const PendingCall& call, Handles<MPI_Comm> comm) {
  forget_communicator(comm);
  return call();
}

int trace_comm_disconnect(const PendingCall& call, Handles<MPI_Comm> comm) {
  forget_communicator(comm);
  return trace_unmodelled(call);
}

}  // namespace collbench::trace

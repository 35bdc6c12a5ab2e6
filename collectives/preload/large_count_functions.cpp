// MPI 4's forms of the served functions with 64-bit counts. mpi4py always calls these where they
// exist. They are served like the plain calls, on all ranks or on none, and passed on as they came.
#include <mpi.h>

#if MPI_VERSION >= 4

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "collectives/preload/handlers.hpp"
#include "collectives/preload/next_function.hpp"
#include "collectives/runtime/mpi/handles.hpp"

namespace collbench::preload {
namespace {

bool fits_int(MPI_Count value) {
  return std::in_range<int>(value);
}

// Also false for what is no communicator, which the MPI library should complain about.
bool may_be_served(MPI_Comm comm) {
  int inter = 1;
  if ((is_active || is_profiling) && comm != MPI_COMM_NULL) {
    PMPI_Comm_test_inter(comm, &inter);
  }
  return inter == 0;
}

Rank own_rank(MPI_Comm comm) {
  int rank = 0;
  check_mpi(PMPI_Comm_rank(comm, &rank));
  return rank;
}

int rank_count(MPI_Comm comm) {
  int size = 0;
  check_mpi(PMPI_Comm_size(comm, &size));
  return size;
}

// A Side with 64-bit counts.
struct WideSide {
  const void* buffer = nullptr;
  MPI_Count count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  const MPI_Count* counts = nullptr;
  const MPI_Aint* displacements = nullptr;
  const MPI_Datatype* types = nullptr;
};

struct WideArguments {
  Collective collective;
  WideSide send;
  WideSide receive;
  MPI_Comm comm;
  int root = 0;
  MPI_Op op = MPI_OP_NULL;
};

// Owns what a narrowed side points to.
class Narrowing {
 public:
  // False if something does not fit an int.
  bool narrow(const WideSide& wide, Side& side, Collective collective, int peers) {
    if (!fits_int(wide.count) && !is_irregular(collective) && !combines(collective)) {
      // Other ranks may name the same bytes by a count that fits, so too many elements become one.
      check_mpi(PMPI_Type_contiguous_c(wide.count, wide.type, &side.type));
      whole_ = commit(side.type);
      side.count = 1;
      return true;
    }
    side.count = static_cast<int>(wide.count);
    return fits_int(wide.count) && narrow_list(wide.counts, peers, counts_, side.counts) &&
           narrow_list(wide.displacements, peers, displacements_, side.displacements);
  }

 private:
  template <class Wide>
  static bool narrow_list(const Wide* wide, int peers, std::vector<int>& copy, const int*& list) {
    if (wide == nullptr) {
      return true;
    }
    copy.assign(wide, wide + peers);
    list = copy.data();
    return std::all_of(wide, wide + peers, fits_int);
  }

  std::optional<OwnedType> whole_;
  std::vector<int> counts_;
  std::vector<int> displacements_;
};

// No rank sees the others' lists, so this costs a message.
bool on_all_ranks(bool fit, MPI_Comm comm) {
  int all = fit ? 1 : 0;
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, comm));
  return all != 0;
}

int serve_narrowed(const trace::PendingCall& pass_on, const WideArguments& wide) {
  const Collective collective = wide.collective;
  Arguments call{
      collective,
      {.buffer = wide.send.buffer, .type = wide.send.type, .types = wide.send.types},
      {.buffer = wide.receive.buffer, .type = wide.receive.type, .types = wide.receive.types},
      wide.op,
      wide.root,
      wide.comm};
  const UsedSides used = used_sides(call, own_rank(wide.comm) == wide.root);
  const int peers = rank_count(wide.comm);
  Narrowing sent;
  Narrowing received;
  // A reduction has the same counts on both sides and on every rank.
  const bool is_alike = combines(collective);
  bool fits = (!(used.send || is_alike) || sent.narrow(wide.send, call.send, collective, peers)) &&
              (!used.receive || received.narrow(wide.receive, call.receive, collective, peers));
  if (is_active && is_irregular(collective) && !is_alike) {
    fits = on_all_ranks(fits, wide.comm);
  }
  if (!fits) {
    return pass_on();
  }
  const auto run = [&] {
    if (!is_active) {
      return pass_on();
    }
    return calls_are_timed ? serve_and_time(call, pass_on) : serve(call, pass_on);
  };
  const auto make = [&] {
    return run_profiled(run, [&](Time entered) { profile_collective(entered, call); });
  };
  return trace::recorder != nullptr ? trace::trace_served({pass_on.name(), make}, call) : make();
}

// `name` is that of the plain function.
template <FunctionName name, FunctionName symbol, class... Parameters>
int serve_wide(const WideArguments& wide, Parameters... arguments) {
  const auto pass_on = [&] { return call_next<symbol>(arguments...); };
  if (!may_be_served(wide.comm)) {
    return pass_on();
  }
  return guarded(wide.comm, [&] { return serve_narrowed({name.text, pass_on}, wide); });
}

}  // namespace

extern "C" {

int MPI_Bcast_c(void* output, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm) {
  return serve_wide<"MPI_Bcast", "MPI_Bcast_c">(
      {Collective::bcast, {}, {output, count, type}, comm, root}, output, count, type, root, comm);
}

int MPI_Gather_c(const void* input, MPI_Count send_count, MPI_Datatype send_type, void* output,
                 MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm) {
  return serve_wide<"MPI_Gather", "MPI_Gather_c">(
      {Collective::gather, {input, send_count, send_type}, {output, count, type}, comm, root},
      input, send_count, send_type, output, count, type, root, comm);
}

int MPI_Gatherv_c(const void* input, MPI_Count send_count, MPI_Datatype send_type, void* output,
                  const MPI_Count* counts, const MPI_Aint* displacements, MPI_Datatype type,
                  int root, MPI_Comm comm) {
  return serve_wide<"MPI_Gatherv", "MPI_Gatherv_c">({Collective::gatherv,
                                                     {input, send_count, send_type},
                                                     {output, 0, type, counts, displacements},
                                                     comm,
                                                     root},
                                                    input, send_count, send_type, output, counts,
                                                    displacements, type, root, comm);
}

int MPI_Reduce_c(const void* input, void* output, MPI_Count count, MPI_Datatype type, MPI_Op op,
                 int root, MPI_Comm comm) {
  return serve_wide<"MPI_Reduce", "MPI_Reduce_c">(
      {Collective::reduce, {input, count, type}, {output, count, type}, comm, root, op}, input,
      output, count, type, op, root, comm);
}

int MPI_Allreduce_c(const void* input, void* output, MPI_Count count, MPI_Datatype type, MPI_Op op,
                    MPI_Comm comm) {
  return serve_wide<"MPI_Allreduce", "MPI_Allreduce_c">(
      {Collective::allreduce, {input, count, type}, {output, count, type}, comm, 0, op}, input,
      output, count, type, op, comm);
}

int MPI_Alltoallv_c(const void* input, const MPI_Count* send_counts,
                    const MPI_Aint* send_displacements, MPI_Datatype send_type, void* output,
                    const MPI_Count* counts, const MPI_Aint* displacements, MPI_Datatype type,
                    MPI_Comm comm) {
  return serve_wide<"MPI_Alltoallv", "MPI_Alltoallv_c">(
      {Collective::alltoallv,
       {input, 0, send_type, send_counts, send_displacements},
       {output, 0, type, counts, displacements},
       comm},
      input, send_counts, send_displacements, send_type, output, counts, displacements, type, comm);
}

int MPI_Scatter_c(const void* input, MPI_Count send_count, MPI_Datatype send_type, void* output,
                  MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm) {
  return serve_wide<"MPI_Scatter", "MPI_Scatter_c">(
      {Collective::scatter, {input, send_count, send_type}, {output, count, type}, comm, root},
      input, send_count, send_type, output, count, type, root, comm);
}

int MPI_Scatterv_c(const void* input, const MPI_Count* send_counts,
                   const MPI_Aint* send_displacements, MPI_Datatype send_type, void* output,
                   MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm) {
  return serve_wide<"MPI_Scatterv", "MPI_Scatterv_c">(
      {Collective::scatterv,
       {input, 0, send_type, send_counts, send_displacements},
       {output, count, type},
       comm,
       root},
      input, send_counts, send_displacements, send_type, output, count, type, root, comm);
}

int MPI_Allgather_c(const void* input, MPI_Count send_count, MPI_Datatype send_type, void* output,
                    MPI_Count count, MPI_Datatype type, MPI_Comm comm) {
  return serve_wide<"MPI_Allgather", "MPI_Allgather_c">(
      {Collective::allgather, {input, send_count, send_type}, {output, count, type}, comm}, input,
      send_count, send_type, output, count, type, comm);
}

int MPI_Allgatherv_c(const void* input, MPI_Count send_count, MPI_Datatype send_type, void* output,
                     const MPI_Count* counts, const MPI_Aint* displacements, MPI_Datatype type,
                     MPI_Comm comm) {
  return serve_wide<"MPI_Allgatherv", "MPI_Allgatherv_c">({Collective::allgatherv,
                                                           {input, send_count, send_type},
                                                           {output, 0, type, counts, displacements},
                                                           comm},
                                                          input, send_count, send_type, output,
                                                          counts, displacements, type, comm);
}

int MPI_Alltoall_c(const void* input, MPI_Count send_count, MPI_Datatype send_type, void* output,
                   MPI_Count count, MPI_Datatype type, MPI_Comm comm) {
  return serve_wide<"MPI_Alltoall", "MPI_Alltoall_c">(
      {Collective::alltoall, {input, send_count, send_type}, {output, count, type}, comm}, input,
      send_count, send_type, output, count, type, comm);
}

int MPI_Alltoallw_c(const void* input, const MPI_Count* send_counts,
                    const MPI_Aint* send_displacements, const MPI_Datatype* send_types,
                    void* output, const MPI_Count* counts, const MPI_Aint* displacements,
                    const MPI_Datatype* types, MPI_Comm comm) {
  return serve_wide<"MPI_Alltoallw", "MPI_Alltoallw_c">(
      {Collective::alltoallw,
       {input, 0, MPI_DATATYPE_NULL, send_counts, send_displacements, send_types},
       {output, 0, MPI_DATATYPE_NULL, counts, displacements, types},
       comm},
      input, send_counts, send_displacements, send_types, output, counts, displacements, types,
      comm);
}

int MPI_Reduce_scatter_c(const void* input, void* output, const MPI_Count* counts,
                         MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return serve_wide<"MPI_Reduce_scatter", "MPI_Reduce_scatter_c">({Collective::reduce_scatter,
                                                                   {input, 0, type, counts},
                                                                   {output, 0, type, counts},
                                                                   comm,
                                                                   0,
                                                                   op},
                                                                  input, output, counts, type, op,
                                                                  comm);
}

int MPI_Reduce_scatter_block_c(const void* input, void* output, MPI_Count count, MPI_Datatype type,
                               MPI_Op op, MPI_Comm comm) {
  return serve_wide<"MPI_Reduce_scatter_block", "MPI_Reduce_scatter_block_c">(
      {Collective::reduce_scatter_block, {input, count, type}, {output, count, type}, comm, 0, op},
      input, output, count, type, op, comm);
}

}  // extern "C"
}  // namespace collbench::preload

#endif
